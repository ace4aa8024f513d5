"""A real Ray cluster that keeps to loopback, and runs to watch on it."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.processes import kill_tree, wait_for
from tests.support.studies import ROOT, adding_problem, write_jsonl
from warehouse.draft import STATUS_FILE

RESULTS = {
    "raw.extractions": "*",
    "raw.gradings": "* exclude (slowest_seconds)",
    "raw.syntax_checks": "*",
    "raw.style_checks": "*",
    "raw.scans": "*",
    "raw.similarities": "*",
    "raw.parses": "*",
}
# dbt and the analysis never see the cluster, and would cost more than all the rest.
_RUN_WITHOUT_DBT = """
import signal, sys
from promptcause.cli import main
from promptcause.workflows import run
signal.signal(signal.SIGINT, signal.default_int_handler)
run.publish = lambda study, draft, *_, **__: draft.publish(lambda: None)
sys.exit(main())
"""
# Even with the dashboard and usage statistics off, the head's API server looks up a host name and
# asks the clouds' metadata services where it is. Nothing here needs that server.
_TWO_NODES = """
import json, sys
from unittest.mock import patch
from ray.cluster_utils import Cluster
cluster, options = Cluster(), {"node_ip_address": "127.0.0.1", "include_log_monitor": False}
with patch("ray._private.node.Node.start_api_server"):
    head = cluster.add_node(include_dashboard=False, no_monitor=True, **options)
nodes = [head, cluster.add_node(**options)]
pids = [node.all_processes["raylet"][0].process.pid for node in nodes]
print(json.dumps([cluster.address, pids]), flush=True)
sys.stdin.read()
"""
_SWITCHES = {
    "PATH": os.environ["PATH"],
    "PYTHONPATH": str(ROOT),
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Or Ray looks for an outward interface.
    "RAY_enable_worker_prestart": "false",
    "RAY_prestart_worker_first_driver": "false",
    "RAY_worker_niceness": "0",  # Beside other tests, a nicer worker would starve.
}
_RULE = "rules: [{id: sum, message: m, languages: [python], severity: INFO, pattern: $A + $B}]"
_BODIES = (
    "return x + {n}",
    "return {n}+x",
    "return eval('x')",
    "return x +",
    "return __import__('os').listdir('/') and x + {n}",  # Right only where nothing isolates it.
    "__import__('time').sleep(0.2); return x + {n}",  # Gives a test the time to see it run.
)


class LoopbackCluster:
    """Two nodes of one CPU each, whose home folder is empty, and so has no model for spaCy."""

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()  # pytest's paths are too long for sockets.
        self.home = Path(self._folder.name)
        self.token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(16)}
        self._keeper = psutil.Popen(
            [sys.executable, "-c", _TWO_NODES],
            env={**self.token, **_SWITCHES, "HOME": str(self.home), "TMPDIR": str(self.home)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.address, pids = json.loads(self._keeper.stdout.readline())
        self.nodes = [psutil.Process(pid) for pid in pids]
        return self

    def __exit__(self, *_):
        kill_tree(self._keeper)
        self._keeper.communicate()
        self._folder.cleanup()

    def agents(self, node):
        return [each for each in node.children(recursive=True) if _is_an_agent(each)]

    def grading_agent(self, node):
        """Return the node's agent if its sandbox's server is running a program just now."""
        with suppress(psutil.NoSuchProcess):
            for agent in self.agents(node):
                servers = [c for c in agent.children() if "sandbox.server" in "".join(c.cmdline())]
                if any(server.children() for server in servers):
                    return agent
        return None


def _is_an_agent(process):
    with suppress(psutil.NoSuchProcess):
        return "".join(process.cmdline()).startswith("ray::Agent")
    return False


def write_study(study, n_problems, address=None):
    """Right, wrong and broken replies, and a rule file of the user's own."""
    replies = [
        {
            "problem_id": adding_problem(n)["task_id"],
            "model": "m",
            "prompt": f"Add {n} to x{', please' * (place % 2)}.",
            "response": f"Here:\n```python\ndef add(x):\n    {body.format(n=n)}\n```",
        }
        for n in range(n_problems)
        for place, body in enumerate(_BODIES)
    ]
    write_jsonl(study.path / "replies.jsonl", replies)
    (study.path / "rules.yml").write_text(_RULE)
    text = '[[imports]]\npath = "replies.jsonl"\n[metrics]\nsemgrep_rules = ["rules.yml"]\n'
    return study.write(
        text + (f'[cluster]\naddress = "{address}"\n' if address else ""), n_problems
    )


def start_run(study, environment):
    return subprocess.Popen(
        [sys.executable, "-c", _RUN_WITHOUT_DBT, "run", study.path, "--until", "grade"],
        cwd=study.path,
        env={**os.environ, "PYTHONPATH": str(ROOT), **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def wait_for_stage(study, run, stage):
    def is_there():
        assert run.poll() is None, run.stderr.read()
        with suppress(FileNotFoundError):
            return json.loads((study.path / STATUS_FILE).read_text())["stage"] == stage

    wait_for(is_there)


def results(study):
    return {t: study.rows(f"select {c} from {t} order by all") for t, c in RESULTS.items()}
