"""benchmarks/cluster.py goes on to lose a node, to interrupt a run, and to offer unfit nodes."""

import sys

import pytest

from ingest.cluster.installation import describe
from ingest.cluster.node import Agent, Terms
from ingest.grading import canaries
from ingest.pools import Pools
from ingest.problems.problem import Problem
from ingest.study.loading import load_study
from ingest.study.settings import Cluster, Grading, Settings
from promptcause.workflows.freshness import key_of_inputs
from promptcause.workflows.run import run_study
from tests.support import cluster as support
from tests.support.processes import wait_for
from tests.support.server import unused_port
from tests.support.studies import StudyFolder, finish, needs_isolation
from warehouse.errors import UserError

N_PROBLEMS = 12


@needs_isolation
def test_two_nodes_give_the_local_results_though_a_worker_is_killed(tmp_path):
    here = support.write_study(StudyFolder(tmp_path / "here"), N_PROBLEMS)
    finish(support.start_run(here, {}))
    with support.LoopbackCluster() as cluster:
        there = support.write_study(StudyFolder(tmp_path / "there"), N_PROBLEMS, cluster.address)
        run = support.start_run(there, {**cluster.token, "SOME_API_KEY": "secret"})
        support.wait_for_stage(there, run, "Grading programs")
        agents = [wait_for(lambda n=node: cluster.grading_agent(n)) for node in cluster.nodes]
        assert not any("SOME_API_KEY" in agent.environ() for agent in agents)
        wait_for(lambda: cluster.grading_agent(cluster.nodes[1])).kill()
        finish(run)
        wait_for(lambda: not any(map(cluster.agents, cluster.nodes)))
        wait_for(lambda: not list(cluster.home.glob("promptcause-*")))

    expected = support.results(here)
    assert support.results(there) == expected
    assert all(expected.values())
    assert there.value("select count(*) from raw.scans where 'sum' in findings") > 0
    assert there.value("select count(*) from raw.gradings where details[1] like 'Permission%'") > 0


@needs_isolation
def test_an_address_where_nothing_listens_stops_a_run_before_it_starts(study):
    support.write_study(study, 1, f"127.0.0.1:{unused_port()}")
    with pytest.raises(UserError, match=r"(?s)no cluster answers.*cluster\.address"):
        run_study(study.path)
    assert not study.warehouse.exists()


def test_without_ray_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    settings = Settings(cluster=Cluster(address="127.0.0.1:1"))
    with Pools(settings, []) as pools, pytest.raises(UserError, match="`ray` extra"):
        pools.grading.start()


@needs_isolation
def test_the_address_does_not_make_a_study_stale(study):
    keys = {
        key_of_inputs(load_study(support.write_study(study, 1, address).path))
        for address in (None, "127.0.0.1:1", "[::1]:2")
    }
    assert len(keys) == 1


@pytest.mark.parametrize(
    "address", ["auto", "local", "ray://a:1", "a", "a:0", "a:70000", "u:p@a:1"]
)
def test_an_address_is_a_host_and_a_port(study, address):
    with pytest.raises(UserError, match=r"(?s)host and port.*cluster\.address"):
        load_study(support.write_study(study, 1, address).path)


def test_a_cluster_is_refused_without_the_sandbox(study):
    path = support.write_study(study, 1, "127.0.0.1:1").path / "study.toml"
    path.write_text(path.read_text().replace('sandbox = "on"', 'sandbox = "off"'))
    with pytest.raises(UserError, match="take over the whole cluster"):
        load_study(study.path)


@pytest.mark.parametrize(
    ("part", "ours", "named"),
    [
        ("build of promptcause", "abc", "only here: abc"),
        ("version of black", "1.0", "only here: 1.0"),
        ("interpreter or packages for the programs", "{} ['six-0.1.dist-info']", "nothing; only here: six-0.1)"),
    ],
)  # fmt: skip
def test_a_node_that_differs_is_refused_with_the_difference(part, ours, named):
    installation = describe(Grading(), ["python"])
    installation[part] = ours.format(installation[part])
    refusal = Agent().call("prove", Terms(Grading(), [], ["python"], installation))
    assert isinstance(refusal, UserError)
    assert all(words in str(refusal) for words in (part, named, "Node:"))


@needs_isolation
def test_a_node_that_cannot_isolate_is_refused(monkeypatch):
    monkeypatch.setattr(canaries, "_LISTS_THE_ROOT", "print(40)")  # As if it had succeeded.
    agent, terms = Agent(), Terms(Grading(), [Problem("any", "")], [], {})
    refusal = agent.call("prove", terms)
    agent._grading.__exit__()
    assert "cannot isolate" in str(refusal)
