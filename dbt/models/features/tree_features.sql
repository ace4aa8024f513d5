-- Grain: one row per parsed text with at least one word. Punctuation is left out of the trees.
with sentences as (
    select
        parse_id,
        count(*) as words,
        max(depth) + 1 as height,
        sum(depth) as depths,
        count(*) filter (head != position) as links,
        count(*) filter (head > position) as links_to_later_heads,
        count(distinct head) filter (head != position) as heads,
        sum(abs(head - position)) as distances,
        max(nullif(abs(head - position), 0)) as longest_link,
        count(*) filter (position < root) as words_before_root
    from (
        select *, min(position) filter (depth = 0) over (partition by parse_id, sentence) as root
        from {{ ref('stg_tokens') }}
    )
    where is_word
    group by parse_id, sentence
)

select
    parse_id,
    sum(height) as t_tree_height,
    sum(height) / sum(words) as a_tree_height_pw,
    avg(height) as a_tree_height_ps,
    max(height) as max_tree_height,
    sum(depths) / sum(words) as a_depth_pw,
    sum(heads) as t_branch,
    sum(heads) / sum(words) as a_branch_pw,
    avg(heads) as a_branch_ps,
    {{ ratio('sum(links)', 'sum(heads)') }} as branching_factor,
    {{ ratio('sum(distances)', 'sum(links)') }} as dependency_distance,
    max(longest_link) as max_dependency_distance,
    {{ ratio('sum(links_to_later_heads)', 'sum(links)') }} as left_branching_share,
    avg(words_before_root) as words_before_root
from sentences
group by parse_id
