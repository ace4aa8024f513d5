"""The end of a run: from the draft's raw rows to a published warehouse with marts and results."""

from contextlib import ExitStack

from analysis.graph.rules import EdgeRules
from ingest.study.loading import Study
from promptcause.workflows.freshness import mark_up_to_date
from warehouse.dbt import build_marts
from warehouse.draft import Draft
from warehouse.progress import Progress


def publish(
    study: Study,
    draft: Draft,
    progress: Progress,
    *,
    rules: EdgeRules | None,
    finished_inputs_key: str | None,
) -> None:
    """Without `rules` there is no analysis. A key marks the warehouse as up to date with it."""
    with ExitStack() as last_step:

        def derive() -> None:
            last_step.close()  # This is called again if a user has written to the file meanwhile.
            with progress.stage("Building the marts", 1) as advance:
                build_marts(draft)
                advance()
            if rules is not None:
                _analyse(study, draft, progress, rules)
            last_step.enter_context(progress.step("Publishing"))
            if finished_inputs_key:
                mark_up_to_date(draft.db, finished_inputs_key)
                draft.seal()

        draft.publish(derive)


def _analyse(study: Study, draft: Draft, progress: Progress, rules: EdgeRules) -> None:
    with progress.step("Loading the analysis"):
        from analysis.run import analyse
        from promptcause.workflows.recommendations import write_recommendations

    discovery, seed = study.settings.analysis.discovery, study.settings.design.seed
    analyse(draft.db, progress, discovery=discovery, seed=seed, rules=rules)
    with progress.stage("Choosing wordings", 1) as advance:
        write_recommendations(draft.db)
        advance()
