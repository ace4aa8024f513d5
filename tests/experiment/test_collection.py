"""Collecting replies from a scripted server that misbehaves as real ones do."""

import itertools
import json
import threading
import time

import pytest

from ingest.experiment import rephrasing
from tests.support.server import (
    DROP,
    Answer,
    able_model,
    completion,
    failure,
    model_sections,
    prompt_of,
)

ORIGINALS = "[design]\nintentions = []\nsamples = 3\n"
PRICED = "max_tokens = 100\nusd_per_million = { input = 100, output = 200 }\n"  # $0.02 a reply.


def originals(server, coder="", **more):
    return ORIGINALS + model_sections(server.url, coder=coder, rephraser=None, **more)


def at_first(fault, times=1):
    """A script that gives each distinct request the fault some times, and then an answer."""
    seen = []

    def script(body):
        seen.append(body)
        is_early = seen.count(body) <= times
        return (fault() if callable(fault) else fault) if is_early else able_model(body)

    return script


def test_each_sample_is_one_request_with_its_own_seed_and_nothing_unasked(server, gather):
    result = gather(originals(server, "params = { temperature = 0.8, seed = 5 }"))
    assert (result.shortfall, result.reasons) == (None, [None] * 6)
    assert {frozenset(body) for body in server.requests} == {
        frozenset(["model", "messages", "max_tokens", "temperature", "seed"])
    }
    assert sorted(body["seed"] for body in server.requests) == [5, 5, 6, 6, 7, 7]


def test_a_server_that_ignores_seeds_still_gives_every_sample(server, gather, db):
    server.script = lambda body: completion("the same")
    assert [sample.response for sample in gather(originals(server)).samples] == ["the same"] * 6
    assert len(db.sql("from raw.replies").fetchall()) == 6


def test_extending_or_moving_a_study_pays_only_for_what_is_new(server, gather, monkeypatch):
    def text(prompts, samples, url=server.url):
        return f"[design]\nprompts_per_problem = {prompts}\nsamples = {samples}\n" + model_sections(
            url
        )

    small = gather(text(4, 1))
    assert len(server.requests) == 2 * (3 + 4)
    monkeypatch.setattr(rephrasing, "_SYSTEM", "What a later version might say.")
    large = gather(text(6, 2, server.url.replace("127.0.0.1", "localhost")), n_problems=3)
    assert len(server.requests) == 3 * (5 + 12)
    assert {s.program_id for s in small.samples} < {s.program_id for s in large.samples}
    assert gather(text(4, 1)).samples == small.samples
    assert len(server.requests) == 3 * (5 + 12)


def test_templates_wrap_the_prompt_and_need_no_rephraser(server, gather, study):
    (study.path / "old.txt").write_text("Be {quick}.")
    factor = '[factors.system]\nkind = "template"\nreference = "old"\nlevels.old = { system_file = "old.txt" }\n'
    factor += 'levels.new = { system = "Be careful.", template = "{prompt}\\nThink {hard}." }\n'
    old, new = gather(originals(server) + factor, n_problems=1).prompts
    assert (old.system, new.system) == ("Be {quick}.", "Be careful.")
    assert new.prompt == old.prompt + "\nThink {hard}."
    sent = [[message["content"] for message in body["messages"]] for body in server.requests]
    assert sorted(sent) == sorted([[old.system, old.prompt], [new.system, new.prompt]] * 3)


@pytest.mark.parametrize(
    "fault",
    [
        failure(500, "oops"),
        failure(503, "overloaded"),
        failure(429, "slow down"),
        DROP,
        lambda: time.sleep(1.5) or DROP,
        Answer("<html>a proxy's page"),
        Answer({"choices": []}),
        completion("half", finish_reason="error"),
    ],
    ids=["500", "503", "429", "dropped", "hang", "not json", "no choices", "broken off"],
)
def test_a_passing_fault_is_retried(server, gather, fault):
    server.script = at_first(fault)
    result = gather(originals(server, "request_timeout = 1"), n_problems=1)
    assert (result.shortfall, result.reasons) == (None, [None] * 3)
    assert set(server.times_asked().values()) == {2}


def test_retry_after_is_obeyed(server, gather):
    times = []
    script = at_first(failure(429, "slow down", Retry_After="0.4"))
    server.script = lambda body: times.append(time.monotonic()) or script(body)
    gather(originals(server).replace("samples = 3", "samples = 1"), n_problems=1)
    assert times[1] - times[0] >= 0.4


def test_concurrency_falls_to_what_the_server_allows(server, gather):
    places = threading.Semaphore(4)

    def script(body):
        if not places.acquire(blocking=False):
            return failure(429, "too many at once", Retry_After="0.02")
        time.sleep(0.03)
        places.release()
        return able_model(body)

    server.script = script
    assert set(gather(originals(server, "concurrency = 32"), n_problems=40).reasons) == {None}
    assert len(server.requests) < 2 * 120


def test_a_lasting_fault_leaves_samples_missing_and_the_next_run_asks_for_those(server, gather):
    server.script = lambda body: (
        failure(500, "oops") if "plus 1" in prompt_of(body) else able_model(body)
    )
    result = gather(originals(server), n_problems=3)
    assert result.shortfall.exit_status == 3
    assert result.reasons == [None] * 3 + ["no_reply"] * 3 + [None] * 3
    server.script, server.requests = able_model, []
    assert set(gather(originals(server), n_problems=3).reasons) == {None}
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("fault", "status", "most_requests"),
    [
        (failure(429, "pay up", "insufficient_quota"), 3, 2),
        (failure(401, "Incorrect API key provided: sk-made-up."), 2, 2),
        (failure(404, "no such model"), 2, 2),
        (failure(400, "bad temperature, sk-made-up"), 2, 30),
        (failure(500, "down"), 3, 150),
        (Answer({"error": "Unexpected endpoint."}), 2, 30),
    ],
    ids=["quota", "key", "model", "params", "down", "error as success"],
)
def test_a_hopeless_server_stops_the_run_early(
    server, gather, monkeypatch, fault, status, most_requests
):
    monkeypatch.setenv("MY_KEY", "sk-made-up")
    server.script = lambda body: fault
    result = gather(originals(server, 'concurrency = 2\napi_key_env = "MY_KEY"'), n_problems=100)
    assert (result.shortfall.exit_status, set(result.reasons)) == (status, {"no_reply"})
    assert "made-up" not in str(result.shortfall)
    assert server.headers[0]["Authorization"] == "Bearer sk-made-up"
    assert len(server.requests) <= most_requests


def test_problems_that_always_fail_do_not_hold_up_the_rest(server, gather):
    def script(body):
        is_cursed = any(f"plus {number}," in prompt_of(body) for number in range(8))
        return failure(400, "not this one") if is_cursed else able_model(body)

    server.script = script
    for _ in range(3):
        result = gather(originals(server, "concurrency = 1"), n_problems=12)
    assert result.reasons == ["no_reply"] * 24 + [None] * 12


def test_openais_key_goes_to_no_other_server_unasked(server, gather, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-made-up")
    gather(originals(server))
    assert "made-up" not in str(server.headers[0])


@pytest.mark.parametrize(
    ("answer", "reason", "response"),
    [
        (completion(None, "content_filter"), "filtered", None),
        (failure(400, "The prompt was filtered.", "content_filter"), "filtered", None),
        (completion(None), "no_reply", None),
        (completion(None, "length"), None, ""),
        (completion("def add(", "length"), None, "def add("),
        (completion("text", usage=None), None, "text"),
        (completion("half", "SAFETY"), "filtered", "half"),
        (completion([{"type": "text", "text": "a\ud800"}]), None, "a?"),
    ],
)
def test_an_odd_reply_is_recorded_as_it_is_and_not_asked_for_again(
    server, gather, answer, reason, response
):
    server.script = lambda body: answer
    for _ in range(2):
        result = gather(originals(server), n_problems=1)
        assert {(s.missing_reason, s.response) for s in result.samples} == {(reason, response)}
        assert result.shortfall is None
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "fault",
    [failure(400, "Too long.", "context_length_exceeded"), failure(429, "Request too large")],
)
def test_a_prompt_that_is_too_long_is_nobodys_failure(server, gather, fault):
    server.script = lambda body: fault
    result = gather(originals(server))
    assert (result.shortfall, set(result.reasons)) == (None, {"prompt_too_long"})


@pytest.mark.parametrize(
    ("answer", "reason"),
    [(completion("Half a", "length"), "truncated"), (completion(" "), "empty"), (completion("a" * 500_001), "prompt_too_long"), (completion(None, "content_filter"), "filtered")],
)  # fmt: skip
def test_a_failed_rephrasing_reaches_no_coder(server, gather, answer, reason):
    server.script = lambda body: answer if "as short as" in prompt_of(body) else able_model(body)
    result = gather("[design]\nsamples = 1\n" + model_sections(server.url))
    assert {(p.levels["length"] == "short", p.missing_reason) for p in result.prompts} == {
        (True, reason),
        (False, None),
    }
    assert "short" not in {sample.prompt.levels["length"] for sample in result.samples}


@pytest.mark.parametrize(
    ("complaint", "objects_to", "expected"),
    [
        ("Unsupported parameter: use 'max_completion_tokens'.", "max_tokens", {"max_completion_tokens": 2000}),
        ('Unknown name "seed": Cannot find field.', "seed", {"seed": None}),
        ("The context length is 2048, but you asked for 2000 output tokens.", "max_tokens", {"max_tokens": None}),
    ],
)  # fmt: skip
def test_our_own_fields_give_way_to_the_server(server, gather, complaint, objects_to, expected):
    server.script = lambda body: (
        failure(400, complaint) if body.get(objects_to) else able_model(body)
    )
    assert set(gather(originals(server)).reasons) == {None}
    assert {key: server.requests[-1].get(key) for key in expected} == expected


def test_a_base_model_gets_the_completions_endpoint(server, gather):
    (prompt,) = gather(
        originals(server, 'prompt_format = "Q: {prompt}\\nA:"'), n_problems=1
    ).prompts
    assert (server.paths[0], server.requests[0]["prompt"]) == (
        "/v1/completions",
        f"Q: {prompt.prompt}\nA:",
    )


@pytest.mark.parametrize(
    ("setting", "path", "header"),
    [
        ("", "/openai/v1/chat/completions", "Authorization"),
        ('api_version = "2024-10-21"', "/openai/deployments/coder/chat/completions?api-version=2024-10-21", "api-key"),
    ],
)  # fmt: skip
def test_azure(server, gather, monkeypatch, setting, path, header):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "made-up")
    text = originals(server, setting).replace('"openai"', '"azure"').replace("/v1", "")
    assert set(gather(text).reasons) == {None}
    assert set(server.paths) == {path}
    assert server.headers[0][header].endswith("made-up")
    assert server.requests[0]["max_completion_tokens"] == 2000


def test_the_cap_holds_in_flight_and_across_runs_and_leaves_whole_problems(server, gather):
    def run(cap):
        text = originals(server, PRICED + "concurrency = 8", names=("a", "b"))
        return gather(f"{text}[budget]\nmax_usd = {cap}\n", n_problems=60)

    for cap in (3, 3, 4):
        result = run(cap)
        assert "spending cap" in str(result.shortfall)
        assert result.spent == pytest.approx(0.02 * len(server.requests))
        assert cap - 0.1 < result.spent <= cap
    groups = itertools.groupby(result.samples, lambda sample: sample.prompt.problem_id)
    states = [{sample.missing_reason for sample in samples} for _, samples in groups]
    assert states.count({None}) >= 28
    assert run(10).shortfall is None
    assert len(server.requests) == 360


def test_what_may_have_been_billed_counts_against_the_cap(server, gather):
    server.script = at_first(DROP)
    dropped = gather(originals(server, PRICED), n_problems=1)
    most = dropped.plan.generations(dropped.prompts[0], dropped.plan.study.settings.models[0])[
        0
    ].most_usd
    assert dropped.spent == pytest.approx(3 * (0.02 + most))
    server.script = at_first(failure(429, "slow down"))
    assert gather(originals(server, PRICED)).spent == pytest.approx(dropped.spent + 3 * 0.02)
    server.script = lambda body: completion("text", usage=(0, 0) if body["seed"] % 2 else None)
    assert gather(originals(server, PRICED), 3).spent == pytest.approx(
        dropped.spent + 3 * (0.02 + most)
    )


def test_reasoning_that_is_left_out_of_completion_tokens_is_billed(server, gather):
    body = json.loads(json.dumps(completion("text").body))
    body["usage"]["total_tokens"] = 200
    server.script = lambda _: Answer(body)
    assert {sample.cost_usd for sample in gather(originals(server, PRICED)).samples} == {0.03}
