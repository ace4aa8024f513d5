models:
  - name: semantic_features
    description: How many things the prose speaks of, and how evenly.
    columns:
      - name: n_concept
        description: Distinct lemmas of content words that are not stop words.
        config: {meta: {kind: feature, label: number of concepts}}
      - name: concept_richness
        description: The sum of each concept's share of the mentions times its rank.
        config: {meta: {kind: feature, label: richness of concepts}}
      - name: concept_clarity
        description: The commonest concept's share of the mentions, less the mean share.
        config: {meta: {kind: feature, label: focus on one concept}}
      - name: concept_noise
        description: Kurtosis of the concepts' shares. Null when all are equal.
        config: {meta: {kind: feature, label: lopsidedness of concepts}}
      - name: concept_entropy
        description: Entropy of the concepts' shares, in bits.
        config: {meta: {kind: feature, label: spread of concepts}}
      - name: n_topic
        description: Programming topics, such as text, graphs or ordering, that a word signals.
        config: {meta: {kind: feature, label: number of topics}}
      - name: topic_richness
        description: The sum of each topic's share of the mentions times its rank.
        config: {meta: {kind: feature, label: richness of topics}}
      - name: topic_clarity
        description: The commonest topic's share of the mentions, less the mean share.
        config: {meta: {kind: feature, label: focus on one topic}}
      - name: topic_noise
        description: Kurtosis of the topics' shares. Null when all are equal.
        config: {meta: {kind: feature, label: lopsidedness of topics}}
      - name: topic_entropy
        description: Entropy of the topics' shares, in bits.
        config: {meta: {kind: feature, label: spread of topics}}
      - name: topic_word_share
        description: Share of the mentions of concepts that signal a topic.
        config: {meta: {kind: feature, label: share of programming vocabulary, unit: share}}
