import pytest

from ingest.experiment.batches import Batches
from ingest.providers.openai_batch import BatchService
from tests.support.server import DROP, able_model, failure, model_sections, prompt_of

BATCH = "batch = true\nmax_tokens = 100\nusd_per_million = { input = 100, output = 200 }\n"


def text(server, cap=100):
    sections = model_sections(server.url, coder=BATCH, rephraser=None)
    return f"[design]\nintentions = []\nsamples = 2\n{sections}[budget]\nmax_usd = {cap}\n"


def test_rephrasings_then_programs_come_back_to_their_own_prompts(server, gather):
    sections = model_sections(server.url, coder=BATCH, rephraser=BATCH)
    result = gather(f'[design]\nintentions = ["formal"]\nprompts_per_problem = 3\n{sections}', 3)
    assert (result.shortfall, len(server.batches), server.paths) == (None, 2, [])
    assert len(result.samples) == 27
    for sample in result.samples:
        assert f"x + {sample.prompt.problem_id[-1]}" in sample.response
    assert result.spent == pytest.approx(0.02 * (6 + 27))


def test_failed_and_expired_lines_are_missing_until_the_next_run(server, gather):
    faults = {
        "plus 0": DROP,
        "plus 1": failure(500, "oops"),
        "plus 2": failure(400, "x", "content_filter"),
    }
    server.script = lambda body: next(
        (f for k, f in faults.items() if k in prompt_of(body)), able_model(body)
    )
    result = gather(text(server), 4)
    assert result.reasons == ["no_reply"] * 4 + ["filtered"] * 2 + [None] * 2
    assert (result.shortfall.exit_status, result.spent) == (3, pytest.approx(0.04))

    server.script, server.requests = able_model, []
    assert gather(text(server), 4).reasons == [None] * 4 + ["filtered"] * 2 + [None] * 2
    assert len(server.requests) == 4


def test_a_batch_that_fails_as_a_whole_says_why(server, gather):
    errors = {"data": [{"message": "The queue is full."}]}
    server.finish_batch = lambda batch, lines: batch.update(status="failed", errors=errors)
    result = gather(text(server))
    assert "The queue is full." in str(result.shortfall)
    assert (set(result.reasons), result.spent) == ({"no_reply"}, 0)


def interrupted(gather, monkeypatch, owner, step, study, when=lambda *_: True):
    original = getattr(owner, step)

    def interrupt(*arguments):
        if when(*arguments):
            raise InterruptedError
        return original(*arguments)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(owner, step, interrupt)
        gather(study)


@pytest.mark.parametrize("table", ["raw.batches", "raw.sent_batches", "raw.settled_batches"])
@pytest.mark.parametrize("batch", ["true", "false"])
def test_an_interrupted_batch_is_paid_for_once(server, gather, monkeypatch, table, batch):
    interrupted(
        gather, monkeypatch, Batches, "_commit", text(server), lambda _, name, row: name == table
    )
    result = gather(text(server).replace("batch = true", f"batch = {batch}"))
    assert (result.reasons, result.spent) == ([None] * 4, pytest.approx(0.08))
    assert len(server.requests) == 4
    assert len(server.batches) <= 1


def test_a_batch_that_never_left_is_forgotten(server, gather, monkeypatch):
    interrupted(gather, monkeypatch, BatchService, "create", text(server))
    assert gather(text(server).replace("batch = true", ""), n_problems=1).spent == pytest.approx(
        0.04
    )
    assert server.batches == []


def test_a_batch_comes_in_after_its_model_was_edited(server, gather, db, monkeypatch):
    interrupted(gather, monkeypatch, BatchService, "retrieve", text(server))
    server.batches[0]["metadata"] = None
    assert gather(
        text(server).replace("max_tokens = 100", "max_tokens = 99")
    ).spent == pytest.approx(0.16)
    assert len(db.sql("from raw.replies").fetchall()) == 8


def test_a_damaged_line_costs_only_itself(server, gather):
    def finish(batch, lines):
        server.complete_batch(batch, lines)
        server.files[batch["output_file_id"]] = server.files[batch["output_file_id"]][5:]

    server.finish_batch = finish
    result = gather(text(server))
    assert result.reasons == [None, None, None, "no_reply"]
    lost = result.plan.generations(result.prompts[-1], result.plan.study.settings.models[0])[-1]
    assert result.spent == pytest.approx(3 * 0.02 + lost.most_usd)  # It was billed all the same.


def test_a_live_model_leaves_a_batch_model_its_share_of_the_cap(server, gather):
    live = model_sections(
        server.url, coder=BATCH.replace("true", "false"), rephraser=None, names=["live"]
    )
    answered = [
        sample.model for sample in gather(live + text(server, cap=1), 40).samples if sample.response
    ]
    assert answered.count("live") == answered.count("coder") > 15


def test_batches_keep_to_the_cap_with_whole_problems(server, gather):
    result = gather(text(server, cap=0.3), 20)
    assert "spending cap" in str(result.shortfall)
    assert 0.2 <= result.spent <= 0.3
    assert result.reasons == sorted(result.reasons, key=bool)
    assert result.reasons.count(None) % 2 == 0
