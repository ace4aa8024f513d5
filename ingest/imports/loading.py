"""A study's imports as samples, factors and columns, checked before anything else is done."""

from collections import Counter
from collections.abc import Iterator, Sequence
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


@dataclass
class Imported:
    samples: list[Sample] = field(default_factory=list)
    factors: dict[str, Factor] = field(default_factory=dict)
    columns: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """The rows of raw.imported_columns, by name."""
    notes: list[str] = field(default_factory=list)
    """How each file was read, and whatever of it does not count."""


def load_imports(settings: Settings, problems: ProblemSet | None) -> Imported:
    sources, imported = read_sources(settings), Imported()
    seen: Counter[tuple[str, str]] = Counter()
    placed: list[tuple[str, Sample]] = []
    typed: list[tuple[str, Sample]] = []
    for source in sources:
        own = list(SampleReader(source, seen).samples())
        chosen = [s for _, s in own if problems is None or s.prompt.problem_id in problems.chosen]
        placed += own
        if source.table.kind == PLAIN and not source.is_export:
            typed += own
        imported.samples += chosen
        imported.notes.append(" ".join(_describe(source, chosen, len(own) - len(chosen))))

    imported.factors = _factors(sources, [sample for _, sample in placed])
    checks.check_problems(placed, problems)
    checks.check_samples(placed, {model.name for model in settings.models})
    checks.check_spellings(typed)
    checks.check_targets(sources)
    checks.check_references(sources, imported.factors)
    for name in dict.fromkeys(name for section in settings.imports for name in section.levels):
        imported.notes += checks.check_pairs(placed, imported.factors[name])
    for source in sources:
        imported.columns |= dict(_describe_columns(source.settings, imported.samples))
    return imported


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


def _describe(source: Source, samples: Sequence[Sample], n_left_out: int) -> Iterator[str]:
    section = source.settings
    yield f"Read {section.path.name} as {source.table.kind}. Samples: {len(samples):,}."
    if section.metrics:
        gaps = Counter(
            name for s in samples for name, x in (s.imported_values or {}).items() if x is None
        )
        listing = (n + f" ({gaps[n]:,} missing)" * bool(gaps[n]) for n in section.metrics)
        yield f"Metrics: {', '.join(listing)}."
    if n_left_out:
        yield f"Left out by `where` or `limit` under [problems]: {n_left_out:,}."
    yield from source.table.notes


def _describe_columns(
    section: Import, samples: list[Sample]
) -> Iterator[tuple[str, dict[str, str | None]]]:
    for name in section.features:
        yield name, {"name": name, "kind": "feature"}
    for name in section.metrics:
        values = {(sample.imported_values or {}).get(name) for sample in samples}
        direction = "lower" if name in section.lower_is_better else "higher"
        unit = "share" if values <= {0.0, 1.0, None} else None
        yield name, {"name": name, "kind": "metric", "good_direction": direction, "unit": unit}
