"""What some trials would take, before anything is spent."""

from typing import NamedTuple

from ingest.experiment.forecast import forecast
from ingest.experiment.trial_plan import Order, TrialPlan
from ingest.providers.downloads import needs_download
from ingest.study.model_settings import Model
from warehouse.errors import UserError
from warehouse.reading import find_warehouse, read


class Preview(NamedTuple):
    calls: int
    usd: float | None
    most_usd: float | None
    """If every reply ran to `max_tokens`. Both prices are None where no model has one."""
    seconds: float
    downloads: list[str]


class DownloadNeededError(UserError):
    def __init__(self, models: list[str]) -> None:
        super().__init__(
            f"this would download {' and '.join(models)}, which can take gigabytes.",
            where="study.toml, the models that run on this machine",
            fix="add --download to allow it.",
        )
        self.models = models


def preview(order: Order) -> Preview:
    with read(find_warehouse(order.study.folder)) as db:
        plan = TrialPlan(order, db)
    rephraser = order.study.settings.rephraser
    models: list[Model] = [rephraser, *order.coders] if rephraser else [*order.coders]
    busy = [(model, usage) for model in models if (usage := forecast(plan, model)).calls]
    priced = [usage for _, usage in busy if usage.usd is not None]
    return Preview(
        sum(usage.calls for _, usage in busy),
        sum(usage.usd or 0 for usage in priced) if priced else None,
        sum(usage.most_usd or 0 for usage in priced) if priced else None,
        sum(usage.seconds for _, usage in busy),
        list(dict.fromkeys(model.model for model, _ in busy if needs_download(model))),
    )
