import sys
import threading

import psutil
import pytest

from ingest.providers.base import Request
from ingest.study.model_settings import Model
from tests.support.studies import ROOT

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
ORIGINALS = "[design]\nintentions = []\nsamples = 2\n"

# Takes vLLM's arguments, and serves the scripted model at the address that they name.
STAND_IN = f"""
import argparse, os, subprocess, sys
sys.path.insert(0, {str(ROOT)!r})
from tests.support import server
parser = argparse.ArgumentParser()
for name in ("serve", "model", "--host", "--port", "--revision", "--max-model-len"):
    parser.add_argument(name)
given = parser.parse_args()
if given.model == "missing":
    sys.exit("No such model.")
worker = subprocess.Popen(["sleep", "600"])
open(sys.argv[0] + ".log", "w").write(f"{{worker.pid}} {{given.host}} {{given.revision}} {{given.max_model_len}}")
running = server.ScriptedServer(port=int(given.port))
running.serve_forever()
"""


def vllm_study(tmp_path, model):
    (stand_in := tmp_path / "vllm.py").write_text(STAND_IN)
    (script := tmp_path / "vllm").write_text(
        f'#!/bin/sh\nexec "{sys.executable}" "{stand_in}" "$@"\n'
    )
    script.chmod(0o755)
    return f'{ORIGINALS}[[models]]\nname = "m"\nprovider = "vllm"\nmodel = "{model}"\nexecutable = "{script}"\n'


def test_vllm_is_started_used_and_stopped_with_its_workers(gather, tmp_path):
    result = gather(vllm_study(tmp_path, "m") + 'revision = "r1"\ncontext_tokens = 2048\n')
    assert (result.shortfall, result.reasons) == (None, [None] * 4)
    worker, *arguments = (tmp_path / "vllm.py.log").read_text().split()
    assert arguments == ["127.0.0.1", "r1", "2048"]
    assert not psutil.pid_exists(int(worker)) or psutil.Process(int(worker)).status() == "zombie"


def test_a_vllm_that_fails_to_start_shows_its_last_words(gather, tmp_path):
    shortfall = gather(vllm_study(tmp_path, "missing")).shortfall
    assert (shortfall.exit_status, "No such model." in str(shortfall)) == (2, True)


@pytest.fixture(scope="module")
def transformers():
    return pytest.importorskip("transformers", reason="needs the huggingface extra")


@pytest.mark.xdist_group("huggingface")
def test_a_batch_gives_each_request_what_transformers_gives_it_alone(transformers):
    from ingest.providers.local_model import LocalModel

    settings = Model(provider="huggingface", model=TINY, max_tokens=16, params={"temperature": 0})
    model = LocalModel(settings, threading.Event())
    questions = [
        "What is 2 + 2? Answer with one number.",
        "Write a long story about a lighthouse in winter.",
    ]
    requests = [Request(settings, [{"role": "user", "content": text}], 0) for text in questions]
    replies = {}
    model.generate([(r, model.tokens_of(r)) for r in [*requests, requests[0]]], replies.__setitem__)

    alone = transformers.pipeline("text-generation", TINY, dtype=model._network.dtype)
    for place, request in enumerate([*requests, requests[0]]):
        (output,) = alone(request.messages, max_new_tokens=16, do_sample=False)
        assert replies[place].response == output["generated_text"][-1]["content"]
    assert replies[0].finish_reason == "stop"  # So rows did leave the batch early.
    assert (replies[1].finish_reason, replies[1].output_tokens) == ("length", 16)


@pytest.mark.xdist_group("huggingface")
def test_huggingface_samples_differ_and_fit_the_context(gather, transformers):
    model = f'[[models]]\nname = "m"\nprovider = "huggingface"\nmodel = "{TINY}"\nprompt_format = "{{prompt}}"\n'
    result = gather(f"{ORIGINALS}{model}context_tokens = 50\nparams = {{ temperature = 2 }}\n", 1)
    assert result.reasons == [None, None]
    assert len({sample.response for sample in result.samples}) == 2
    assert max(r.input_tokens + r.output_tokens for r in result.plan.replies.values()) == 50
    assert gather(f"{ORIGINALS}{model}context_tokens = 5\n", 1).reasons == ["prompt_too_long"] * 2
