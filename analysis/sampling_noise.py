"""How much an observation would vary if its samples were drawn again."""

from collections.abc import Iterator

import duckdb
import numpy as np

from analysis.marts import read_columns
from analysis.study import Floats, Measure, Study
from analysis.within import Groups
from warehouse.schema import identifier, literal

_ROUNDING = 1e-9


def read_sampling_variances(
    db: duckdb.DuckDBPyConnection, study: Study
) -> Iterator[tuple[tuple[str, str], float]]:
    """Yield the mean variance by model and metric. With one sample there is no estimate."""
    has_samples = db.table("marts.program_metrics").columns
    means = [f"o.{identifier(metric.name)}::double" for metric in study.metrics]
    values = [
        f"m.{identifier(metric.name)}::double" if metric.name in has_samples else "null::double"
        for metric in study.metrics
    ]
    for model in study.models:
        prompts, n_samples, *columns = read_columns(
            db,
            ["o.rowid", "o.n_samples", *means, *values],
            f"""from marts.programs as p
            join marts.observations as o on o.prompt_id = p.prompt_id and o.model = p.model
            left join marts.program_metrics as m using (program_id)
            where p.model = {literal(model)}
            order by p.prompt_id, p.program_id""",
        )
        if not len(prompts):
            continue
        groups = Groups(prompts)
        firsts = np.cumsum(groups.sizes) - groups.sizes
        for metric, mean, own in zip(study.metrics, columns, columns[len(means) :], strict=False):
            variances = _variances(metric, groups, own, mean[firsts], n_samples[firsts])
            if len(variances):
                yield (model, metric.name), float(variances.mean())


@np.errstate(divide="ignore", invalid="ignore")
def _variances(
    metric: Measure, prompts: Groups, values: Floats, means: Floats, n_samples: Floats
) -> Floats:
    """An imported metric has no value per sample. If it is a yes or a no, its mean is enough."""
    is_known = np.isfinite(values)
    counts = prompts.sums(is_known.astype(np.float64))
    centres = prompts.sums(np.where(is_known, values, 0)) / counts
    squares = np.where(is_known, values - np.repeat(centres, prompts.sizes), 0) ** 2
    is_of_samples = np.abs(means - centres) <= _ROUNDING * np.abs(means)
    is_a_count = np.abs(means * n_samples - np.round(means * n_samples)) < _ROUNDING
    variances = np.where(
        is_of_samples,
        prompts.sums(squares) / (counts - 1) / counts,
        means * (1 - means) / (n_samples - 1) if metric.is_share else np.nan,
    )
    is_measured = np.isfinite(means)
    # A share that is no count of samples is not a yes or a no.
    is_usable = (is_of_samples | is_a_count)[is_measured].all()
    usable: Floats = variances[is_measured & np.isfinite(variances) & is_usable]
    return usable
