models:
  - name: surface_features
    description: Counts and averages of the prose's words and sentences.
    columns:
      - name: t_word
        description: Words in the prose.
        config: {meta: {kind: feature, label: number of words}}
      - name: t_uword
        description: Distinct lemmas in the prose.
        config: {meta: {kind: feature, label: number of different words}}
      - name: t_stopword
        description: Words on spaCy's stop list.
        config: {meta: {kind: feature, label: number of function words}}
      - name: t_punct
        description: Punctuation marks in the prose.
        config: {meta: {kind: feature, label: number of punctuation marks}}
      - name: t_sent
        description: Sentences in the prose.
        config: {meta: {kind: feature, label: number of sentences}}
      - name: t_char
        description: Characters in the words of the prose.
        config: {meta: {kind: feature, label: number of letters}}
      - name: a_word_ps
        description: Words per sentence.
        config: {meta: {kind: feature, label: sentence length}}
      - name: a_char_pw
        description: Characters per word.
        config: {meta: {kind: feature, label: word length}}
      - name: a_stopword_pw
        description: Stop words per word.
        config: {meta: {kind: feature, label: share of function words}}
      - name: simp_ttr
        description: Distinct lemmas per word.
        config: {meta: {kind: feature, label: share of different words}}
      - name: root_ttr
        description: Distinct lemmas over the square root of the number of words.
        config: {meta: {kind: feature, label: variety of words}}
