"""What must hold among a study's imported samples, so that none is lost or wrongly paired."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ingest.imports.sources import Source
from ingest.imports.table import PLAIN
from ingest.problems.loading import ProblemSet
from ingest.rows import Sample
from ingest.study.factors import Factor
from ingest.study.suggestions import suggest
from warehouse.errors import UserError

Placed = Iterable[tuple[str, Sample]]
_MOST_LISTED = 5
_TRUTHS = {"1": "true", "0": "false"}


def check_problems(samples: Placed, problems: ProblemSet | None) -> None:
    if problems is None:
        for place in (place for place, sample in samples if not sample.imported_values):
            raise UserError(
                "there are no tests to grade this response with.",
                where=place,
                fix="add [problems] to study.toml, or list the import's score columns under "
                "`metrics`.",
            )
        return
    unknown: dict[str, str] = {}
    for place, sample in samples:
        if sample.prompt.problem_id not in problems.all_ids:
            unknown.setdefault(sample.prompt.problem_id, place)
    if unknown:
        first, *others = unknown
        more = f" Other unknown ids: {len(others):,} ({_some(others)})." if others else ""
        raise UserError(
            f"the problem {first!r} is not in [problems].{more}",
            where=unknown[first],
            fix="spell ids as the problems do, or map another column to `problem_id`; "
            + suggest(first, sorted(problems.all_ids)),
        )


def check_models(samples: Placed, designed_models: set[str]) -> None:
    for place, sample in samples:
        if sample.model in designed_models:
            raise UserError(
                f"the model {sample.model!r} is also in [[models]], and imported rows must not mix "
                "with randomised ones.",
                where=place,
                fix="give the model another `name` in study.toml; its replies are kept.",
            )


def check_numbers(samples: Placed) -> None:
    places: dict[tuple[str, str, int], str] = {}
    for place, sample in samples:
        if (key := sample.identity) in places:
            raise UserError(
                f"sample {sample.sample} of this prompt and model is already at {places[key]}.",
                where=place,
                fix="take out the duplicate, or list the column that tells them apart under "
                '`factors`. If they are further samples, set columns = { sample = "" }.',
            )
        places[key] = place


def check_spellings(samples: Placed) -> None:
    """A slip in a typed name would split a model or a level in two, unnoticed."""
    places: dict[tuple[str, str], str] = {}
    for place, sample in samples:
        for named in [("model", sample.model), *sample.prompt.levels.items()]:
            places.setdefault(named, place)
    spellings: dict[tuple[str, str], str] = {}
    for (column, name), place in places.items():
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        first = spellings.setdefault((column, _TRUTHS.get(plain, plain)), name)
        if first != name:
            raise UserError(
                f"`{column}` is {name!a} here, and {first!a} at {places[column, first]}.",
                where=place,
                fix="spell them alike if they are the same, and further apart if they are not.",
            )


def check_targets(sources: Sequence[Source]) -> None:
    """A tool that numbers its problems gives the same ids to another, or a shuffled, data set."""
    targets: dict[str, tuple[object, str]] = {}
    tools = (each for each in sources if each.table.kind != PLAIN)
    for source in (each for each in tools if "problem_id" not in each.settings.columns):
        for row in (row for row in source.table.rows if row.target):
            problem_id = str(row.cells["problem_id"])
            target, place = targets.setdefault(problem_id, (row.target, row.place))
            if target != row.target:
                raise UserError(
                    f"the id {problem_id!r} seems to stand for another problem at {place}: their "
                    "targets differ.",
                    where=row.place,
                    fix="in each import, map `problem_id` to what identifies a problem, such as "
                    'columns = { problem_id = "input" }, or to "id" if the ids are right.',
                )


def check_references(sources: Sequence[Source], factors: Mapping[str, Factor]) -> None:
    for source in sources:
        for factor in (factors[name] for name in source.settings.factors):
            if factor.reference not in factor.levels:
                raise UserError(
                    f"the reference level {factor.reference!r} never occurs.",
                    where=f"{source.settings.path}, column {factor.name}",
                    fix="correct `factors` in study.toml; "
                    + suggest(factor.reference, factor.levels),
                )


def check_pairs(samples: Placed, factor: Factor) -> Iterator[str]:
    """Refuse a level that cannot be paired with the reference, and note one that partly can."""
    cases: defaultdict[str | None, dict[tuple[str, str], str]] = defaultdict(dict)
    for place, sample in samples:
        case = (sample.model, sample.prompt.problem_id)
        cases[sample.prompt.levels.get(factor.name)].setdefault(case, place)
    reference, against = cases[factor.reference], f"{factor.name}={factor.reference}"
    for level in (level for level in factor.levels if level != factor.reference):
        if not cases[level].keys() & reference.keys():
            models = [{model for model, _ in each} for each in (cases[level], reference)]
            part, noun = (1, "problem") if models[0] & models[1] else (0, "model")
            here, there = (_some([c[part] for c in each]) for each in (cases[level], reference))
            raise UserError(
                f"{factor.name}={level} cannot be compared with {against}, because they have no "
                f"{noun} in common: one has {here}, and the other {there}.",
                where=next(iter(cases[level].values())),
                fix="map `problem_id` to a column that the runs share."
                if part
                else "if the model is the same, give both imports the same `model`.",
            )
        if alone := sorted({problem for _, problem in cases[level].keys() ^ reference.keys()}):
            yield (
                f"Problems that a model has at only one of {factor.name}={level} and {against}: "
                f"{len(alone):,} ({_some(alone)})."
            )


def _some(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:_MOST_LISTED]) + ", ..." * (len(distinct) > _MOST_LISTED)
