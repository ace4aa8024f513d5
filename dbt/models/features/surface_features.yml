models:
  - name: surface_features
    description: Counts and averages of the prose's words and sentences.
    columns:
      - name: t_word
        description: Tokens of the prose that are not punctuation.
        config: {meta: {kind: feature, label: number of words}}
      - name: t_sent
        description: Sentences in the prose.
        config: {meta: {kind: feature, label: number of sentences}}
      - name: t_paragraph
        description: Paragraphs, headings and list items in the prose.
        config: {meta: {kind: feature, label: number of paragraphs}}
      - name: t_uword
        description: Distinct lemmas among the words.
        config: {meta: {kind: feature, label: number of different words}}
      - name: t_stopword
        description: Words on spaCy's stop list.
        config: {meta: {kind: feature, label: number of function words}}
      - name: t_punct
        description: Tokens made only of punctuation, or of the marks around code and formulas.
        config: {meta: {kind: feature, label: number of punctuation marks}}
      - name: t_char
        description: Characters in the words of the prose.
        config: {meta: {kind: feature, label: number of letters}}
      - name: t_syll
        description: Syllables, estimated from the spelling.
        config: {meta: {kind: feature, label: number of syllables}}
      - name: t_syll2
        description: Words of more than two syllables.
        config: {meta: {kind: feature, label: number of words of three or more syllables}}
      - name: t_syll3
        description: Words of more than three syllables.
        config: {meta: {kind: feature, label: number of words of four or more syllables}}
      - name: t_long_word
        description: Words of more than six characters.
        config: {meta: {kind: feature, label: number of long words}}
      - name: a_word_ps
        description: Words over sentences.
        config: {meta: {kind: feature, label: sentence length}}
      - name: max_word_ps
        description: Words in the longest sentence.
        config: {meta: {kind: feature, label: length of the longest sentence}}
      - name: sd_word_ps
        description: Standard deviation of the words in a sentence.
        config: {meta: {kind: feature, label: unevenness of sentence length}}
      - name: a_char_pw
        description: Characters over words.
        config: {meta: {kind: feature, label: word length}}
      - name: a_char_ps
        description: Characters in words, over sentences.
        config: {meta: {kind: feature, label: letters per sentence}}
      - name: a_syll_pw
        description: Syllables over words.
        config: {meta: {kind: feature, label: syllables per word}}
      - name: a_syll_ps
        description: Syllables over sentences.
        config: {meta: {kind: feature, label: syllables per sentence}}
      - name: a_stopword_pw
        description: Stop words over words.
        config: {meta: {kind: feature, label: share of function words}}
      - name: a_stopword_ps
        description: Stop words over sentences.
        config: {meta: {kind: feature, label: function words per sentence}}
      - name: a_long_word_pw
        description: Words of more than six characters, over words.
        config: {meta: {kind: feature, label: share of long words, unit: share}}
      - name: a_long_word_ps
        description: Words of more than six characters, over sentences.
        config: {meta: {kind: feature, label: long words per sentence}}
