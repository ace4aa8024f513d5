-- Grain: one row per parsed text.
-- What the prose of a programming task spells out. Each cue is a pattern of whole words.
{% set cues = {
    'constraint': "must|shall|required?|ensures?|guaranteed?|constraints?|at (least|most)|exactly|only"
        ~ "|(no|not) (more|less|greater|fewer|longer) than|(not|never) exceeds?|inclusive|exclusive",
    'edge_case': "empty|null|zero|negative|duplicates?|ties?|invalid|overflows?|boundary|boundaries"
        ~ "|(edge|corner|special|base) cases?|no such|(does not|doesn.t) exist|impossible|missing",
    'condition': "if|unless|otherwise|else|when|whenever|whether|provided that|in case",
    'negation': "not|no|never|none|nothing|neither|nor|without|cannot|[a-z]+n[''’]t",
    'hedge': "may|might|could|maybe|perhaps|possibly|probably|usually|typically|roughly|ideally|etc",
    'example_cue': "for (example|instance)|e\\.g|such as|examples?",
    'step_cue': "first(ly)?|then|next|finally|lastly|afterwards?|subsequently|step \\d+",
    'type_name': "(int|integer|float|str|string|bool|boolean|list|array|tuple|dict)s?|dictionar(y|ies)",
    'efficiency_cue': "efficien(t|tly|cy)|complexity|optimi[sz]ed?|(time|memory) limit|in.place",
    'politeness': "please|kindly|thanks?|(could|would) you",
    'address': "you|your|yours|yourself",
} %}

with commands as (
    -- A verb in its base form that leads a sentence, with no subject and no auxiliary but "do".
    select parse_id, sentence
    from {{ ref('stg_tokens') }}
    where depth <= 1
    group by all
    having
        bool_or(depth = 0 and tag = 'VB')
        and not bool_or(dependency in ('nsubj', 'nsubjpass', 'csubj', 'expl'))
        and not bool_or(dependency = 'aux' and lower(lemma) != 'do')
),

counts as (
    select
        parse_id,
        t_word,
        t_sent,
        {%- for name, pattern in cues.items() %}
        len(regexp_extract_all(lower(prose), '\b(?:{{ pattern }})\b')) as n_{{ name }},
        {%- endfor %}
        len(regexp_extract_all(prose, '\b\d+(?:[.,]\d+)*')) as n_number,
        len(regexp_extract_all(prose, '[<>=!]=|[≤≥≠]|[^-=][<>]|\\[lg]eq?\b')) as n_comparison,
        len(regexp_extract_all(prose, '\?(?:\s|$)')) as n_question,
        len(identifiers) as n_identifier,
        list_unique(identifiers) as n_uidentifier,
        coalesce(imperatives, 0) as n_imperative
    from {{ ref('stg_parses') }}
    left join (select parse_id, count(*) as imperatives from commands group by all) using (parse_id)
)

select
    * exclude (t_word, t_sent),
    columns('^n_(identifier|number|{{ cues | join("|") }})$') / nullif(t_word, 0) as 'a_\1_pw',
    {{ ratio('n_imperative', 't_sent') }} as imperative_share
from counts
