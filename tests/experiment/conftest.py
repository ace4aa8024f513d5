from types import SimpleNamespace

import duckdb
import pytest

from ingest.experiment import caller
from ingest.experiment.collection import collect
from ingest.experiment.ledger import Ledger, spent_usd
from ingest.experiment.plan import Plan
from ingest.experiment.replies import with_responses
from ingest.inputs import load_inputs
from ingest.study.loading import load_study
from warehouse.progress import Progress
from warehouse.schema import migrate
from warehouse.spool import Spool


@pytest.fixture
def db():
    with duckdb.connect() as connection:
        migrate(connection)
        yield connection


@pytest.fixture
def gather(study, db, monkeypatch):
    """Collect a study's replies into one database, as a run does, and say what came of it."""
    monkeypatch.setattr(caller, "_FIRST_BACKOFF_SECONDS", 0.005)

    def run(text, n_problems=2):
        loaded = load_study(study.write(text, n_problems).path)
        plan = Plan(loaded, load_inputs(loaded).problems.values(), db)
        ledger = Ledger(db, "run", loaded.settings.budget.max_usd, plan.replies)
        shortfall = collect(plan, list(plan.slots), loaded.settings.models, ledger, Progress())
        prompts = plan.prompts(plan.slots)
        plan.save(db)
        samples = list(with_responses(db, Spool(plan.samples(prompts))))
        reasons = [sample.missing_reason for sample in samples]
        return SimpleNamespace(
            shortfall=shortfall,
            prompts=prompts,
            samples=samples,
            reasons=reasons,
            spent=spent_usd(db),
            plan=plan,
        )

    return run
