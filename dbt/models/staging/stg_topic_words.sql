-- Grain: one row per lemma that signals a topic of programming tasks. No lemma has two topics.
select topic, unnest(string_split(trim(regexp_replace(lemmas, '\s+', ' ', 'g')), ' ')) as lemma
from (
    values
    ('text', 'string character letter word sentence text substring prefix suffix vowel consonant
        uppercase lowercase alphabet palindrome whitespace concatenate delimiter regex'),
    ('sequences', 'list array sequence element item index tuple subarray sublist subsequence slice
        append vector length position'),
    ('containers', 'dictionary dict key map hash set stack queue heap collection bucket lookup'),
    ('arithmetic', 'sum add addition subtract multiply multiplication divide division product
        difference total average mean median increment decrement power arithmetic formula'),
    ('number theory', 'prime divisor factor divisible gcd lcm modulo modulus remainder odd parity
        digit fibonacci factorial multiple coprime'),
    ('numeric types', 'integer number float decimal fraction numeric numerical negative positive
        round precision int'),
    ('bits', 'bit binary xor bitwise hexadecimal octal byte mask shift'),
    ('ordering', 'sort order ascend ascending descend descending reverse rank swap arrange
        rearrange sorted'),
    ('searching', 'find search filter match locate select count occurrence duplicate unique
        distinct frequency contain'),
    ('optimisation', 'maximum minimum maximize minimize maximal minimal optimal cost greedy
        efficient complexity'),
    ('graphs', 'graph tree node vertex edge path root leaf parent child cycle connect neighbor
        neighbour road'),
    ('geometry', 'point coordinate triangle rectangle square circle polygon angle area distance
        radius perimeter volume grid matrix row column cell'),
    ('combinatorics', 'permutation combination subset pair probability random partition triple'),
    ('logic', 'true false boolean condition check verify validate valid compare equal satisfy'),
    ('control flow', 'loop iterate iteration recursion recursive recursively repeat step traverse
        terminate initialize'),
    ('interfaces', 'function method parameter argument return class object variable signature call
        define implement'),
    ('input and output', 'input output print read line file format parse display'),
    ('time', 'time date day week month year hour minute calendar clock'),
    ('games and stories', 'game player win lose move card coin friend city buy money play score')
) as topics (topic, lemmas)
