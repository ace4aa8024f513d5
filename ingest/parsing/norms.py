"""Published ratings of words, read from the files of the optional lftk package.

Its licence is non-commercial, so nothing else depends on it, and a warehouse holds only the
ratings of the words in its own prompts.
"""

import importlib.util
from pathlib import Path

import duckdb

from warehouse.tables import transaction

_FILES = {
    "kuperman": "AoA_ratings_kup.csv",
    "brysbaert": "AoA_ratings_bry.csv",
    "subtlex": "subtlex_us.csv",
}
_INSERT = """
    insert into raw.word_norms by name
    with kuperman as (
        select word, "Rating.Mean" as kuperman_age
        from read_csv($kuperman, all_varchar = true, nullstr = 'NA')
    ),
    brysbaert as (  -- The file has a row for each meaning of a word.
        select word, avg(aoatestbased::decimal) as brysbaert_grade
        from read_csv($brysbaert, all_varchar = true, quote = '"')
        group by word
    ),
    subtlex as (
        select word, "Zipf-value" as zipf, lg10cd as log_contexts
        from read_csv($subtlex, all_varchar = true)
    ),
    vocabulary as (
        select distinct unnest([token.lemma, lower(token.text)]) as word
        from (select unnest(tokens) as token from raw.parses)
    )
    select *
    from vocabulary
    left join kuperman using (word)
    left join brysbaert using (word)
    left join subtlex using (word)
    where kuperman_age is not null or brysbaert_grade is not null or zipf is not null
"""


def norm_files() -> dict[str, Path]:
    """Return the files by name, or none without lftk. Importing it would take seconds."""
    spec = importlib.util.find_spec("lftk")
    if spec is None or spec.origin is None:
        return {}
    files = {name: Path(spec.origin).with_name("resources") / f for name, f in _FILES.items()}
    return files if all(path.is_file() for path in files.values()) else {}


def write_word_norms(db: duckdb.DuckDBPyConnection) -> None:
    with transaction(db):
        db.execute("delete from raw.word_norms")
        if files := norm_files():
            db.execute(_INSERT, {name: str(path) for name, path in files.items()}).fetchall()
