"""Metrics in JavaScript and C++, and a whole study."""

import jinja2
import pytest

from ingest.grading.commands import toolchain_of
from ingest.languages.registry import LANGUAGES
from ingest.measuring.jobs import check_security
from ingest.measuring.security import check_rule_files
from ingest.measuring.similarity.codebleu import parts_of, profile_of
from ingest.measuring.syntax import count_syntax_errors, without_comments
from promptcause.workflows import run
from promptcause.workflows.plan import plan_study
from tests.support.problems import CPP_RECORD, JS_RECORD, needs_gcc, needs_node
from tests.support.studies import ROOT, write_jsonl
from warehouse.errors import UserError

SUMS = {
    "javascript": "function f(xs) { let sum = 0; for (const x of xs) sum += x; return sum }",
    "cpp": "int f(vector<int> xs) { int sum = 0; for (int x : xs) sum += x; return sum; }",
}
RULE = "rules:\n- {id: no-eval, message: m, languages: [%s], severity: WARNING, pattern: eval(...)}"


@pytest.mark.parametrize("name", SUMS)
def test_syntax_and_similarity(name):
    language, code = LANGUAGES[name], SUMS[name]
    assert count_syntax_errors(code, language) == 0
    assert count_syntax_errors(code.replace("+= x", "+= )"), language) == 1
    assert without_comments(f"/* a */{code}// b", language) == code

    reference = profile_of(code, language)
    renamed = parts_of(profile_of(code.replace("sum", "total"), language), reference)
    assert (renamed.syntax, renamed.dataflow) == (1, 1)
    assert renamed.ngrams < 1
    miswired = parts_of(profile_of(code.replace("sum += x", "x += sum"), language), reference)
    assert miswired.syntax == 1
    assert miswired.dataflow < 1


@pytest.mark.parametrize(("language", "expected"), [("javascript", 1), ("python", None)])
def test_only_rules_for_the_language_give_a_count(tmp_path, language, expected):
    (path := tmp_path / "rules.yml").write_text(RULE % language)
    check_rule_files([path])
    (row,) = check_security([(".yml", path.read_bytes())], "javascript", ["eval(text)\n"])
    assert (row["findings"] and len(row["findings"])) == expected
    assert expected or row["findings"] is None


def test_a_missing_toolchain_stops_the_run_before_any_request(study, server, monkeypatch):
    write_jsonl(study.path / "p.jsonl", [CPP_RECORD])
    model = f'name = "m"\nprovider = "openai"\nmodel = "m"\nbase_url = "{server.url}"'
    study.write(f'[problems]\nsource = "p.jsonl"\n[design]\nintentions = []\n[[models]]\n{model}')
    monkeypatch.setenv("PATH", str(study.path))
    toolchain_of.cache_clear()
    assert "`g++`, which grades" in plan_study(study.path)[1][-1]
    with pytest.raises(UserError, match=r"`g\+\+`.* is not on the PATH"):
        run.run_study(study.path)
    assert not server.requests


def staging_model(name):
    template = jinja2.Template((ROOT / f"dbt/models/staging/{name}.sql").read_text())
    return template.render(source="{}.{}".format, ref=lambda other: f"({staging_model(other)})")


@needs_node
@needs_gcc
def test_a_study_in_both_languages(study, monkeypatch):
    write_jsonl(study.path / "p.jsonl", [JS_RECORD, CPP_RECORD])
    with_a_macro = "#define TIMES(k) for (int i = 0; i < k; i++)\nint triple(int n) { int s = 0; TIMES(3) s += n; return s; }"
    assert count_syntax_errors(with_a_macro, LANGUAGES["cpp"]) > 0
    replies = [
        ("JavaScript/0", JS_RECORD["canonical_solution"]),
        ("JavaScript/0", "```js\nfunction triple(n) { return n * * 2 }\n```"),
        ("CPP/0", f"```cpp\n{with_a_macro}\n```"),
    ]
    rows = [{"problem_id": key, "model": "m", "response": reply} for key, reply in replies]
    write_jsonl(study.path / "replies.jsonl", rows)
    study.write('[problems]\nsource = "p.jsonl"\n[[imports]]\npath = "replies.jsonl"')
    # The one model that differs by language is run by itself, since dbt is slow to start.
    monkeypatch.setattr("promptcause.workflows.publishing.build_marts", lambda draft: None)
    run.run_study(study.path, until="grade")
    measurements = staging_model("stg_measurements")
    assert study.rows(
        f"""
        select problem_id, n_errors, gold_sim_cb = 1, gold_sim_b > 0, n_changes, findings, is_measured
        from ({measurements}) join raw.samples using (program_id) join raw.prompts using (prompt_id)
        order by all
        """
    ) == [
        ("CPP/0", 0, False, True, None, None, True),
        ("JavaScript/0", 0, True, True, None, None, True),
        ("JavaScript/0", 1, False, True, None, None, True),
    ]
