-- Grain: one row per parsed text that is mostly in the English alphabet.
-- The formulas were fitted to English, and mean nothing for other scripts.
with inputs as (
    select
        surface.*,
        {{ ratio('t_syll2', 'surface.t_word') }} as hard_share,
        {{ ratio('surface.t_word + 2 * t_syll2', 'surface.t_sent') }} as linsear_points
    from {{ ref('surface_features') }} as surface
    inner join {{ ref('stg_parses') }} using (parse_id)
    where
        surface.t_word > 0
        and 2 * length(regexp_replace(prose, '[^A-Za-z]+', '', 'g'))
        > length(regexp_replace(prose, '\PL+', '', 'g'))
)

select
    parse_id,
    206.835 - 1.015 * a_word_ps - 84.6 * a_syll_pw as fkre,
    0.39 * a_word_ps + 11.8 * a_syll_pw - 15.59 as fkgl,
    0.4 * (a_word_ps + 100 * hard_share) as fogi,
    1.043 * sqrt(30 * t_syll2 / t_sent) + 3.1291 as smog,
    5.88 * a_char_pw - 29.6 / a_word_ps - 15.8 as cole,
    4.71 * a_char_pw + 0.5 * a_word_ps - 21.43 as auto,
    linsear_points / 2 - if(linsear_points > 20, 0, 1) as linsear,
    a_word_ps + 100 * a_long_word_pw as lix
from inputs
