"""A study's imports as samples, factors and columns, checked before anything else is done."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from ingest.imports import checks
from ingest.imports.cells import as_name
from ingest.imports.samples import SampleReader
from ingest.imports.sources import Source, read_sources
from ingest.imports.table import PLAIN
from ingest.problems.loading import ProblemSet
from ingest.rows import Sample
from ingest.study.factors import Factor, Wording
from ingest.study.settings import Import, Settings
from warehouse.spool import Spool


@dataclass
class Imported:
    samples: Spool[Sample] = field(default_factory=Spool)
    problem_ids: set[str] = field(default_factory=set)
    has_responses: bool = False
    factors: dict[str, Factor] = field(default_factory=dict)
    columns: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """The rows of raw.imported_columns, by name."""
    notes: list[str] = field(default_factory=list)
    """How each file was read, and whatever of it does not count."""

    def add(self, sample: Sample) -> None:
        self.samples.append(sample)
        self.problem_ids.add(sample.prompt.problem_id)
        self.has_responses |= bool(sample.response)


@dataclass
class _Tally:
    """What is remembered of one import's samples as they go by."""

    examples: dict[Hashable, tuple[str, Sample]] = field(default_factory=dict)
    """The first of each problem, model and levels, with its place. Most checks need no more."""
    n_chosen: int = 0
    n_left_out: int = 0
    gaps: Counter[str] = field(default_factory=Counter)
    not_shares: set[str] = field(default_factory=set)

    def add(self, place: str, sample: Sample, *, is_chosen: bool) -> None:
        prompt = sample.prompt
        if (case := (prompt.problem_id, sample.model, *prompt.levels.items())) not in self.examples:
            without_texts = sample._replace(prompt=prompt._replace(prompt=None), response=None)
            self.examples[case] = (place, without_texts)
        if not is_chosen:
            self.n_left_out += 1
            return
        self.n_chosen += 1
        for name, value in (sample.imported_values or {}).items():
            if value is None:
                self.gaps[name] += 1
            elif value not in (0.0, 1.0):
                self.not_shares.add(name)


def load_imports(settings: Settings, problems: ProblemSet | None) -> Imported:
    sources, imported = read_sources(settings), Imported()
    tallies = [_Tally() for _ in sources]
    hashes: set[int] = set()
    for number, place, sample in _samples(sources):
        is_chosen = problems is None or sample.prompt.problem_id in problems.chosen
        tallies[number].add(place, sample, is_chosen=is_chosen)
        hashes.add(hash(sample.identity))
        if is_chosen:
            imported.add(sample)

    examples: list[tuple[str, Sample]] = []
    typed: list[tuple[str, Sample]] = []
    for source, tally in zip(sources, tallies, strict=True):
        examples += tally.examples.values()
        if source.table.kind == PLAIN and not source.is_export:
            typed += tally.examples.values()
        imported.notes.append(" ".join(_describe(source, tally)))
    imported.factors = _factors(sources, [sample for _, sample in examples])
    checks.check_problems(examples, problems)
    checks.check_models(examples, {model.name for model in settings.models})
    # Remembering every sample's place is dear, so it is done only where two may be the same.
    if len(hashes) < sum(tally.n_chosen + tally.n_left_out for tally in tallies):
        checks.check_numbers((place, sample) for _, place, sample in _samples(sources))
    checks.check_spellings(typed)
    checks.check_targets(sources)
    checks.check_references(sources, imported.factors)
    for name in dict.fromkeys(name for section in settings.imports for name in section.levels):
        imported.notes += checks.check_pairs(examples, imported.factors[name])
    not_shares = {name for tally in tallies for name in tally.not_shares}
    for source in sources:
        imported.columns |= dict(_describe_columns(source.settings, not_shares))
    return imported


def _samples(sources: Sequence[Source]) -> Iterator[tuple[int, str, Sample]]:
    """Yield each sample after the number of its source and its place there."""
    seen: Counter[tuple[str, str]] = Counter()
    for number, source in enumerate(sources):
        for place, sample in SampleReader(source, seen).samples():
            yield number, place, sample


def _factors(sources: Sequence[Source], samples: Sequence[Sample]) -> dict[str, Factor]:
    factors = {
        name: Factor(name, "imported", as_name(reference), {})
        for source in sources
        for name, reference in source.settings.factors.items()
    }
    for sample in samples:
        for name, level in sample.prompt.levels.items():
            factors[name].levels.setdefault(level, Wording())
    return factors


def _describe(source: Source, tally: _Tally) -> Iterator[str]:
    section, gaps = source.settings, tally.gaps
    yield f"Read {section.path.name} as {source.table.kind}. Samples: {tally.n_chosen:,}."
    if section.metrics:
        listing = (n + f" ({gaps[n]:,} missing)" * bool(gaps[n]) for n in section.metrics)
        yield f"Metrics: {', '.join(listing)}."
    if tally.n_left_out:
        yield f"Left out by `where` or `limit` under [problems]: {tally.n_left_out:,}."
    yield from source.table.notes


def _describe_columns(
    section: Import, not_shares: set[str]
) -> Iterator[tuple[str, dict[str, str | None]]]:
    for name in section.features:
        yield name, {"name": name, "kind": "feature"}
    for name in section.metrics:
        direction = "lower" if name in section.lower_is_better else "higher"
        unit = None if name in not_shares else "share"
        yield name, {"name": name, "kind": "metric", "good_direction": direction, "unit": unit}
