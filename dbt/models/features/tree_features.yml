models:
  - name: tree_features
    description: The shape of the sentences' dependency trees, without punctuation.
    columns:
      - name: t_tree_height
        description: The sum of the trees' heights. A lone word has height 1.
        config: {meta: {kind: feature, label: total sentence depth}}
      - name: a_tree_height_pw
        description: The sum of the trees' heights, over words.
        config: {meta: {kind: feature, label: sentence depth per word}}
      - name: a_tree_height_ps
        description: The mean height of a tree.
        config: {meta: {kind: feature, label: sentence depth}}
      - name: max_tree_height
        description: The height of the highest tree.
        config: {meta: {kind: feature, label: depth of the deepest sentence}}
      - name: a_depth_pw
        description: The mean number of links from a word to its sentence's root.
        config: {meta: {kind: feature, label: nesting of words}}
      - name: t_branch
        description: Words that another word depends on.
        config: {meta: {kind: feature, label: number of branching points}}
      - name: a_branch_pw
        description: Branching points over words.
        config: {meta: {kind: feature, label: branching points per word}}
      - name: a_branch_ps
        description: Branching points over sentences.
        config: {meta: {kind: feature, label: branching points per sentence}}
      - name: branching_factor
        description: The mean number of dependents of a word that has any.
        config: {meta: {kind: feature, label: dependents per branching point}}
      - name: dependency_distance
        description: Mean distance in tokens from a word to its head.
        config: {meta: {kind: feature, label: distance between related words}}
      - name: max_dependency_distance
        description: Greatest distance in tokens from a word to its head.
        config: {meta: {kind: feature, label: longest distance between related words}}
      - name: left_branching_share
        description: Share of dependent words that precede their head.
        config: {meta: {kind: feature, label: share of words before their head, unit: share}}
      - name: words_before_root
        description: The mean number of words before a sentence's root.
        config: {meta: {kind: feature, label: words before the main verb}}
