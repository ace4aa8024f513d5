models:
  - name: entity_features
    description: The names, dates and amounts that spaCy's entity recogniser finds.
    columns:
      - name: t_n_ent
        description: Names, dates and amounts of any kind.
        config: {meta: {kind: feature, label: number of named entities}}
      - name: a_n_ent_pw
        description: Named entities over words.
        config: {meta: {kind: feature, label: named entities per word}}
      - name: a_n_ent_ps
        description: Named entities over sentences.
        config: {meta: {kind: feature, label: named entities per sentence}}
      - name: t_n_uent
        description: Named entities with distinct lower-case spellings.
        config: {meta: {kind: feature, label: number of different named entities}}
      - name: a_n_uent_pw
        description: Different named entities over words.
        config: {meta: {kind: feature, label: different named entities per word}}
      - name: a_n_uent_ps
        description: Different named entities over sentences.
        config: {meta: {kind: feature, label: different named entities per sentence}}
      - name: t_n_ent_person
        description: Entities labelled PERSON.
        config: {meta: {kind: feature, label: number of names of people}}
      - name: a_n_ent_person_pw
        description: Names of people over words.
        config: {meta: {kind: feature, label: names of people per word}}
      - name: a_n_ent_person_ps
        description: Names of people over sentences.
        config: {meta: {kind: feature, label: names of people per sentence}}
      - name: t_n_ent_norp
        description: Entities labelled NORP.
        config: {meta: {kind: feature, label: number of names of nationalities and groups}}
      - name: a_n_ent_norp_pw
        description: Names of nationalities and groups over words.
        config: {meta: {kind: feature, label: names of nationalities and groups per word}}
      - name: a_n_ent_norp_ps
        description: Names of nationalities and groups over sentences.
        config: {meta: {kind: feature, label: names of nationalities and groups per sentence}}
      - name: t_n_ent_fac
        description: Entities labelled FAC.
        config: {meta: {kind: feature, label: number of names of buildings and roads}}
      - name: a_n_ent_fac_pw
        description: Names of buildings and roads over words.
        config: {meta: {kind: feature, label: names of buildings and roads per word}}
      - name: a_n_ent_fac_ps
        description: Names of buildings and roads over sentences.
        config: {meta: {kind: feature, label: names of buildings and roads per sentence}}
      - name: t_n_ent_org
        description: Entities labelled ORG.
        config: {meta: {kind: feature, label: number of names of organisations}}
      - name: a_n_ent_org_pw
        description: Names of organisations over words.
        config: {meta: {kind: feature, label: names of organisations per word}}
      - name: a_n_ent_org_ps
        description: Names of organisations over sentences.
        config: {meta: {kind: feature, label: names of organisations per sentence}}
      - name: t_n_ent_gpe
        description: Entities labelled GPE.
        config: {meta: {kind: feature, label: number of names of countries and cities}}
      - name: a_n_ent_gpe_pw
        description: Names of countries and cities over words.
        config: {meta: {kind: feature, label: names of countries and cities per word}}
      - name: a_n_ent_gpe_ps
        description: Names of countries and cities over sentences.
        config: {meta: {kind: feature, label: names of countries and cities per sentence}}
      - name: t_n_ent_loc
        description: Entities labelled LOC.
        config: {meta: {kind: feature, label: number of names of natural places}}
      - name: a_n_ent_loc_pw
        description: Names of natural places over words.
        config: {meta: {kind: feature, label: names of natural places per word}}
      - name: a_n_ent_loc_ps
        description: Names of natural places over sentences.
        config: {meta: {kind: feature, label: names of natural places per sentence}}
      - name: t_n_ent_product
        description: Entities labelled PRODUCT.
        config: {meta: {kind: feature, label: number of names of products}}
      - name: a_n_ent_product_pw
        description: Names of products over words.
        config: {meta: {kind: feature, label: names of products per word}}
      - name: a_n_ent_product_ps
        description: Names of products over sentences.
        config: {meta: {kind: feature, label: names of products per sentence}}
      - name: t_n_ent_event
        description: Entities labelled EVENT.
        config: {meta: {kind: feature, label: number of names of events}}
      - name: a_n_ent_event_pw
        description: Names of events over words.
        config: {meta: {kind: feature, label: names of events per word}}
      - name: a_n_ent_event_ps
        description: Names of events over sentences.
        config: {meta: {kind: feature, label: names of events per sentence}}
      - name: t_n_ent_art
        description: Entities labelled WORK_OF_ART.
        config: {meta: {kind: feature, label: number of titles of works}}
      - name: a_n_ent_art_pw
        description: Titles of works over words.
        config: {meta: {kind: feature, label: titles of works per word}}
      - name: a_n_ent_art_ps
        description: Titles of works over sentences.
        config: {meta: {kind: feature, label: titles of works per sentence}}
      - name: t_n_ent_law
        description: Entities labelled LAW.
        config: {meta: {kind: feature, label: number of names of laws}}
      - name: a_n_ent_law_pw
        description: Names of laws over words.
        config: {meta: {kind: feature, label: names of laws per word}}
      - name: a_n_ent_law_ps
        description: Names of laws over sentences.
        config: {meta: {kind: feature, label: names of laws per sentence}}
      - name: t_n_ent_language
        description: Entities labelled LANGUAGE.
        config: {meta: {kind: feature, label: number of names of languages}}
      - name: a_n_ent_language_pw
        description: Names of languages over words.
        config: {meta: {kind: feature, label: names of languages per word}}
      - name: a_n_ent_language_ps
        description: Names of languages over sentences.
        config: {meta: {kind: feature, label: names of languages per sentence}}
      - name: t_n_ent_date
        description: Entities labelled DATE.
        config: {meta: {kind: feature, label: number of dates}}
      - name: a_n_ent_date_pw
        description: Dates over words.
        config: {meta: {kind: feature, label: dates per word}}
      - name: a_n_ent_date_ps
        description: Dates over sentences.
        config: {meta: {kind: feature, label: dates per sentence}}
      - name: t_n_ent_time
        description: Entities labelled TIME.
        config: {meta: {kind: feature, label: number of times of day}}
      - name: a_n_ent_time_pw
        description: Times of day over words.
        config: {meta: {kind: feature, label: times of day per word}}
      - name: a_n_ent_time_ps
        description: Times of day over sentences.
        config: {meta: {kind: feature, label: times of day per sentence}}
      - name: t_n_ent_percent
        description: Entities labelled PERCENT.
        config: {meta: {kind: feature, label: number of percentages}}
      - name: a_n_ent_percent_pw
        description: Percentages over words.
        config: {meta: {kind: feature, label: percentages per word}}
      - name: a_n_ent_percent_ps
        description: Percentages over sentences.
        config: {meta: {kind: feature, label: percentages per sentence}}
      - name: t_n_ent_money
        description: Entities labelled MONEY.
        config: {meta: {kind: feature, label: number of sums of money}}
      - name: a_n_ent_money_pw
        description: Sums of money over words.
        config: {meta: {kind: feature, label: sums of money per word}}
      - name: a_n_ent_money_ps
        description: Sums of money over sentences.
        config: {meta: {kind: feature, label: sums of money per sentence}}
      - name: t_n_ent_quantity
        description: Entities labelled QUANTITY.
        config: {meta: {kind: feature, label: number of measurements}}
      - name: a_n_ent_quantity_pw
        description: Measurements over words.
        config: {meta: {kind: feature, label: measurements per word}}
      - name: a_n_ent_quantity_ps
        description: Measurements over sentences.
        config: {meta: {kind: feature, label: measurements per sentence}}
      - name: t_n_ent_ordinal
        description: Entities labelled ORDINAL.
        config: {meta: {kind: feature, label: number of ordinal numbers}}
      - name: a_n_ent_ordinal_pw
        description: Ordinal numbers over words.
        config: {meta: {kind: feature, label: ordinal numbers per word}}
      - name: a_n_ent_ordinal_ps
        description: Ordinal numbers over sentences.
        config: {meta: {kind: feature, label: ordinal numbers per sentence}}
      - name: t_n_ent_cardinal
        description: Entities labelled CARDINAL.
        config: {meta: {kind: feature, label: number of cardinal numbers}}
      - name: a_n_ent_cardinal_pw
        description: Cardinal numbers over words.
        config: {meta: {kind: feature, label: cardinal numbers per word}}
      - name: a_n_ent_cardinal_ps
        description: Cardinal numbers over sentences.
        config: {meta: {kind: feature, label: cardinal numbers per sentence}}
