models:
  - name: coherence_features
    description: How nouns recur from sentence to sentence. Null without a noun and two sentences.
    columns:
      - name: grid_ss
        description: >-
          Share of the grid's steps where a noun is the subject in one sentence and the subject in
          the next.
        config: {meta: {kind: feature, label: nouns staying the subject, unit: share}}
      - name: grid_so
        description: >-
          Share of the grid's steps where a noun is the subject in one sentence and an object in the
          next.
        config: {meta: {kind: feature, label: nouns going from subject to object, unit: share}}
      - name: grid_sx
        description: >-
          Share of the grid's steps where a noun is the subject in one sentence and in another role
          in the next.
        config: {meta: {kind: feature, label: nouns going from subject to other mention, unit: share}}
      - name: grid_sn
        description: >-
          Share of the grid's steps where a noun is the subject in one sentence and absent in the
          next.
        config: {meta: {kind: feature, label: nouns going from subject to absent, unit: share}}
      - name: grid_os
        description: >-
          Share of the grid's steps where a noun is an object in one sentence and the subject in the
          next.
        config: {meta: {kind: feature, label: nouns going from object to subject, unit: share}}
      - name: grid_oo
        description: >-
          Share of the grid's steps where a noun is an object in one sentence and an object in the
          next.
        config: {meta: {kind: feature, label: nouns staying an object, unit: share}}
      - name: grid_ox
        description: >-
          Share of the grid's steps where a noun is an object in one sentence and in another role in
          the next.
        config: {meta: {kind: feature, label: nouns going from object to other mention, unit: share}}
      - name: grid_on
        description: >-
          Share of the grid's steps where a noun is an object in one sentence and absent in the
          next.
        config: {meta: {kind: feature, label: nouns going from object to absent, unit: share}}
      - name: grid_xs
        description: >-
          Share of the grid's steps where a noun is in another role in one sentence and the subject
          in the next.
        config: {meta: {kind: feature, label: nouns going from other mention to subject, unit: share}}
      - name: grid_xo
        description: >-
          Share of the grid's steps where a noun is in another role in one sentence and an object in
          the next.
        config: {meta: {kind: feature, label: nouns going from other mention to object, unit: share}}
      - name: grid_xx
        description: >-
          Share of the grid's steps where a noun is in another role in one sentence and in another
          role in the next.
        config: {meta: {kind: feature, label: nouns staying in a minor role, unit: share}}
      - name: grid_xn
        description: >-
          Share of the grid's steps where a noun is in another role in one sentence and absent in
          the next.
        config: {meta: {kind: feature, label: nouns going from other mention to absent, unit: share}}
      - name: grid_ns
        description: >-
          Share of the grid's steps where a noun is absent in one sentence and the subject in the
          next.
        config: {meta: {kind: feature, label: nouns going from absent to subject, unit: share}}
      - name: grid_no
        description: >-
          Share of the grid's steps where a noun is absent in one sentence and an object in the
          next.
        config: {meta: {kind: feature, label: nouns going from absent to object, unit: share}}
      - name: grid_nx
        description: >-
          Share of the grid's steps where a noun is absent in one sentence and in another role in
          the next.
        config: {meta: {kind: feature, label: nouns going from absent to other mention, unit: share}}
      - name: grid_nn
        description: >-
          Share of the grid's steps where a noun is absent in one sentence and absent in the next.
        config: {meta: {kind: feature, label: nouns staying absent, unit: share}}
      - name: coherence_links
        description: Pairs of sentences that share a noun, over sentences.
        config: {meta: {kind: feature, label: links between sentences}}
      - name: coherence_near_links
        description: As `coherence_links`, with each pair divided by its distance in sentences.
        config: {meta: {kind: feature, label: links between nearby sentences}}
      - name: coherence_nouns
        description: Nouns shared, summed over pairs of sentences, over sentences.
        config: {meta: {kind: feature, label: nouns shared between sentences}}
      - name: coherence_near_nouns
        description: As `coherence_nouns`, with each pair divided by its distance in sentences.
        config: {meta: {kind: feature, label: nouns shared between nearby sentences}}
      - name: coherence_roles
        description: >-
          Products of a shared noun's two roles (subject 3, object 2, other 1), summed over pairs of
          sentences, over sentences.
        config: {meta: {kind: feature, label: prominent nouns shared between sentences}}
      - name: coherence_near_roles
        description: As `coherence_roles`, with each pair divided by its distance in sentences.
        config: {meta: {kind: feature, label: prominent nouns shared between nearby sentences}}
