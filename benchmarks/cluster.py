"""What a run on a Ray cluster does when things go wrong, on two real nodes on loopback.

python -m benchmarks.cluster
"""

import signal
import socket
import tempfile
import time
from pathlib import Path

from tests.support import cluster as support
from tests.support.problems import CPP_RECORD, JS_RECORD
from tests.support.processes import is_gone, kill_tree, wait_for
from tests.support.studies import ROOT, StudyFolder, finish, write_jsonl
from warehouse.draft import STATUS_FILE

N_PROBLEMS = 24


def refusal(title, study, environment):
    started = time.monotonic()
    said = finish(support.start_run(study, environment), status=2).stderr
    assert not study.warehouse.exists()
    print(f"{title}: refused after {time.monotonic() - started:.0f} s, with nothing written")
    print(said[said.index("Error:") :], flush=True)


def start_grading(cluster, study):
    run = support.start_run(study, cluster.token)
    support.wait_for_stage(study, run, "Grading programs")
    return run, wait_for(lambda: cluster.grading_agent(cluster.nodes[1]))


def stop_a_run(cluster, study, ending):
    run, _ = start_grading(cluster, study)
    agents = [agent for node in cluster.nodes for agent in cluster.agents(node)]
    processes = [each for agent in agents for each in (agent, *agent.children(recursive=True))]
    started = time.monotonic()
    run.send_signal(ending)
    run.communicate()
    stopped = time.monotonic()
    wait_for(lambda: all(map(is_gone, processes)))
    wait_for(lambda: not list(cluster.home.glob("promptcause-*")))
    print(
        f"{ending.name}: status {run.returncode} after {stopped - started:.1f} s; its "
        f"{len(processes)} processes on the nodes, and their folders, were gone after "
        f"{time.monotonic() - started:.1f} s",
        flush=True,
    )
    (study.path / STATUS_FILE).unlink(missing_ok=True)


def lose_a_server_and_a_node(cluster, study):
    run, agent = start_grading(cluster, study)
    for child in agent.children():
        child.kill()
    wait_for(lambda: is_gone(agent))
    wait_for(lambda: cluster.grading_agent(cluster.nodes[1]))
    kill_tree(cluster.nodes[1])
    assert not finish(run).stdout


def compare(title, here, there):
    finish(support.start_run(here, {}))
    print(f"{title}. Against a local run:")
    expected = support.results(here)
    for table, rows in support.results(there).items():
        print(f"  {table}: {len(rows)} rows, {'equal' if rows == expected[table] else 'DIFFERENT'}")
    query = "select unnest(outcomes) as outcome from raw.gradings"
    print(
        "  tests:",
        dict(there.rows(f"select outcome, count(*) from ({query}) group by 1")),
        flush=True,
    )


def write_other_languages(study):
    write_jsonl(study.path / "problems.jsonl", [JS_RECORD, CPP_RECORD])
    return {
        each["task_id"]: each["declaration"] + each["canonical_solution"]
        for each in (JS_RECORD, CPP_RECORD)
    }


def write_a_task(study):
    (task := study.path / "problems" / "triple").mkdir(parents=True)
    (task / "prompt.md").write_text("Write `triple(n)`, which returns three times a number.")
    (task / "solution.py").write_text(code := "def triple(n):\n    return 3 * n\n")
    (task / "test_it.py").write_text(
        "from solution import triple\ndef test_it(): assert triple(2) == 6"
    )
    return {"triple": code}


def try_another_kind(title, write_problems, cluster, folder):
    here, there = StudyFolder(folder / title), StudyFolder(folder / f"{title}, there")
    for study, section in ((here, ""), (there, f'[cluster]\naddress = "{cluster.address}"')):
        replies = [
            {"problem_id": key, "model": "m", "response": code.replace("3 *", f"{factor} *")}
            for key, code in write_problems(study).items()
            for factor in (3, 4)
        ]
        write_jsonl(study.path / "replies.jsonl", replies)
        (source,) = study.path.glob("problems*")
        study.write(
            f'[problems]\nsource = "{source.name}"\n[[imports]]\npath = "replies.jsonl"\n{section}'
        )
    finish(support.start_run(there, cluster.token))
    compare(title, here, there)


def main(folder):
    here = support.write_study(StudyFolder(folder / "here"), N_PROBLEMS)
    there = StudyFolder(folder / "there")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        support.write_study(there, N_PROBLEMS, f"127.0.0.1:{silent.getsockname()[1]}")
        refusal("A server that is not Ray", there, {"RAY_AUTH_MODE": "disabled"})
    with support.LoopbackCluster() as cluster:
        support.write_study(there, N_PROBLEMS, cluster.address)
        refusal("A wrong token", there, cluster.token | {"RAY_AUTH_TOKEN": "wrong"})
        (other := folder / "other" / "black-1.0.dist-info").mkdir(parents=True)
        (other / "METADATA").write_text("Name: black\nVersion: 1.0\n")
        path = {"PYTHONPATH": f"{ROOT}:{other.parent}"}
        refusal("Another version of black", there, cluster.token | path)
        try_another_kind("JavaScript and C++", write_other_languages, cluster, folder)
        try_another_kind("A task folder", write_a_task, cluster, folder)
        stop_a_run(cluster, there, signal.SIGINT)
        stop_a_run(cluster, there, signal.SIGKILL)
        lose_a_server_and_a_node(cluster, there)
    compare("Resumed, and then lost a sandbox's server and a whole node", here, there)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
