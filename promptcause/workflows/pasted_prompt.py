"""A prompt of the user's own: the text that a model would get, and that text's features."""

from typing import NamedTuple

import duckdb

from ingest.parsing.norms import write_word_norms
from ingest.parsing.parser import parse_texts
from ingest.parsing.stage import parse_id
from warehouse.errors import UserError
from warehouse.feature_sql import read_feature_sql
from warehouse.scratch import run_models, scratch_warehouse
from warehouse.tables import insert


class Pasted(NamedTuple):
    """Its columns in `raw.prompts`."""

    problem_id: str
    prompt: str
    parse_id: str
    original: str | None
    original_parse_id: str | None


def place_prompt(
    db: duckdb.DuckDBPyConnection, problem_id: str, text: str, original_prompt: str
) -> Pasted:
    """Return the study's own prompt if the text is one, and else set it up as the study would.

    Line endings and white space at the end come from the user's editor, and are no rewording.
    """
    stored = db.execute(
        f"""select {", ".join(Pasted._fields)} from raw.prompts
        where problem_id = ? and parse_id is not null order by prompt_id""",
        [problem_id],
    )
    known = [Pasted(*row) for row in stored.fetchall()]
    found = db.execute("select statement from raw.problems where problem_id = ?", [problem_id])
    [(statement,)] = found.fetchall()
    # The problem's own wording is stored with our line of instruction, if a prompt had that line.
    originals = {each.original for each in known if each.original}
    instructed = min(originals - {statement}, default=None)
    body = (statement or "").lstrip("\n")
    instruction = instructed.removesuffix(body).strip() if instructed else None

    if same := _among(text, known):
        return same
    text = _plain(text)
    if instruction and instruction not in text and instructed and instructed in original_prompt:
        start = original_prompt.index(instructed) + len(instructed) - len(body)
        before, after = original_prompt[:start], original_prompt[start + len(body.rstrip()) :]
        text = before + text.lstrip("\n") + after
    else:
        text += original_prompt[len(original_prompt.rstrip()) :]
    original = instructed if instruction and instruction in text else statement
    new = Pasted(problem_id, text, parse_id(text), original, original and parse_id(original))
    return _among(text, known) or new


def was_wrapped(text: str, pasted: Pasted) -> bool:
    return _plain(text).lstrip() != _plain(pasted.prompt).lstrip()


def features_of(db: duckdb.DuckDBPyConnection, pasted: Pasted) -> dict[str, float | None]:
    """Run the SQL that made the study's features on this prompt alone."""
    with scratch_warehouse(db, pasted._asdict()) as scratch:
        parsed = {key for (key,) in scratch.sql("select parse_id from raw.parses").fetchall()}
        texts = {pasted.parse_id: pasted.prompt, pasted.original_parse_id: pasted.original}
        if missing := {key: text for key, text in texts.items() if text and key not in parsed}:
            parses = zip(missing, parse_texts(list(missing.values())), strict=True)
            insert(scratch, "raw.parses", [{"parse_id": key, **parse} for key, parse in parses])
            write_word_norms(scratch)
        try:
            return run_models(scratch, read_feature_sql(db))
        except duckdb.Error as error:
            raise UserError(
                f"the warehouse's feature SQL failed on this prompt: {error}",
                where="the table meta.feature_sql",
                fix="correct any dbt model of your own, and `promptcause run` the study again.",
            ) from error


def _among(text: str, known: list[Pasted]) -> Pasted | None:
    alike = [each for each in known if _plain(each.prompt) == _plain(text)]
    return min(alike, key=lambda each: each.prompt != text, default=None)


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip()
