import json

import numpy as np
import pytest

from analysis.graph.rules import EdgeRules
from ingest.inputs import load_inputs
from ingest.study.loading import load_study
from promptcause.workflows.edge_rules import edge_rules
from tests.support.studies import write_jsonl
from warehouse.errors import UserError


def test_rules_overrule_the_data(marts, simulated):
    study = simulated(n_proxies=2)
    study.frame["constant"] = 1.0
    study.features.append("constant")
    study.fill(marts)
    marts.analyse()
    forbidden = min(edge for edge in marts.edges() if edge[1] == "metric_0")
    source, target = min(
        edge for edge in marts.edges() if edge[0][0] == edge[1][0] == "f" and "=" not in edge[0]
    )
    required = ((target, source), ("proxy_1", "metric_1"))
    marts.analyse(rules=EdgeRules((forbidden,), (*required, ("constant", "metric_0"))))
    assert not {forbidden, (source, target)} & marts.edges()
    found = {(e["source"], e["target"]): e["confidence"] for e in marts.rows("edges", "required")}
    assert found == dict.fromkeys(required, 1.0)
    assert "constant -> metric_0" in marts.row("checks", "not passed")["detail"]


def write_study(study, rules):
    rng = np.random.default_rng(0)
    rows = [
        {"problem_id": problem, "model": "m", "prompt": f"Add {problem}, {tone}.", "tone": tone}
        | {"score": rng.normal() + (tone == "kind"), "size": rng.normal()}
        for problem in range(30)
        for tone in ("plain", "kind")
        for _ in range(2)
    ]
    write_jsonl(study.path / "rows.jsonl", rows + [row | {"model": "copied"} for row in rows] * 10)
    lines = "".join(f"{key}_edges = {json.dumps(edges)}\n" for key, edges in rules.items())
    (study.path / "study.toml").write_text(f"""[analysis]\ndiscovery = "search"\n{lines}
        [[imports]]
        path = "rows.jsonl"
        factors = {{ tone = "plain" }}
        metrics = ["score", "size"]""")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            {"forbidden": [["t_wrod", "score"]]},
            "no node 't_wrod'.*did you mean `t_word`.*tone=kind",
        ),
        ({"required": [["tone=plain", "score"]]}, "no node 'tone=plain'.*other than the reference"),
        ({"required": [["score", "t_word"]]}, "cannot cause a feature.*use one of: .*pass_rate"),
        ({"forbidden": [["t_word", "tone=kind"]]}, "nothing causes them"),
        ({"required": [["solved", "pass_rate"]]}, "tied by arithmetic"),
        ({"required": [["score", "score"]]}, "nothing causes itself"),
        ({"required": [["score", "size"], ["size", "score"]]}, "in a circle"),
        ({"required": [["score", "size"]], "forbidden": [["score", "size"]]}, "both required and"),
        ({"required": ["score", "size"]}, "not an edge"),
    ],
)
def test_a_wrong_rule_is_explained(study, rules, message):
    write_study(study, rules)
    with pytest.raises(UserError, match=f"(?s){message}") as raised:
        edge_rules(load_inputs(load_study(study.path)))
    assert "_edges" in str(raised.value)


def test_a_wrong_rule_stops_the_run_before_it_starts(study):
    write_study(study, {"required": [["score", "t_word"]]})
    assert "analysis.required_edges" in study.call("run", status=2).stderr
    assert not list(study.path.glob("warehouse*"))


def test_a_run_obeys_its_rules_and_copied_samples_change_no_interval(study):
    write_study(study, {"required": [["size", "score"]]})
    study.call("run")
    required = study.rows("select distinct source, target from results.edges where required")
    assert required == [("size", "score")]
    assert study.value("select count(*) from marts.programs where model = 'copied'") == 1200
    one, other = study.rows("select ci_low, ci_high from results.effects where metric = 'score'")
    assert None not in one and one == pytest.approx(other)
