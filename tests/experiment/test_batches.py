import pytest

from ingest.experiment.batches import _Queue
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


@pytest.mark.parametrize(
    ("owner", "step"),
    [(BatchService, "find_or_send"), (BatchService, "refreshed"), (_Queue, "_close")],
)
@pytest.mark.parametrize("batch", ["true", "false"])
def test_an_interrupted_batch_is_sent_exactly_once(server, gather, monkeypatch, owner, step, batch):
    def interrupt(*_):
        raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(owner, step, interrupt)
        gather(text(server))
    result = gather(text(server).replace("batch = true", f"batch = {batch}"))
    assert (result.reasons, result.spent) == ([None] * 4, pytest.approx(0.08))
    assert (len(server.batches), server.paths) == (1, [])


def test_batches_keep_to_the_cap_with_whole_problems(server, gather):
    result = gather(text(server, cap=0.3), 20)
    assert "spending cap" in str(result.shortfall)
    assert 0.2 <= result.spent <= 0.3
    assert result.reasons == sorted(result.reasons, key=bool)
    assert result.reasons.count(None) % 2 == 0
