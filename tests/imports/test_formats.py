"""Other tools' files, in miniature. Their shapes follow the code with which each tool writes them."""

import io
import json

import pytest

from ingest.imports.formats.inspect_ai import zipfile
from ingest.inputs import input_files
from ingest.study.loading import load_study

MODEL = 'model = "m"'
CODE = "def add(x):\n    return x\n"


def values(imported, *names):
    return [tuple(sample.imported_values[name] for name in names) for sample in imported.samples]


class TestEvalPlus:
    STATUSES = (("pass", "pass"), ("pass", "timeout"), ("fail", "pass"))

    def test_both_layouts_give_the_same_scores(self, importer):
        new = [{"solution": CODE, "base_status": b, "plus_status": p} for b, p in self.STATUSES]
        words = {"pass": "success", "fail": "failed", "timeout": "timed out"}
        base, plus = (
            [[words[s], []] for s in column] for column in zip(*self.STATUSES, strict=True)
        )
        for task, response in ((new, CODE), ({"nfiles": 3, "base": base, "plus": plus}, None)):
            found = importer.add("r.json", {"hash": "", "eval": {"add/0": task}}, MODEL).load()
            assert values(found, "base_pass", "plus_pass") == [(1, 1), (1, 0), (0, 0)]
            assert [(s.sample, s.response) for s in found.samples] == [
                (n, response) for n in range(3)
            ]
            assert len({sample.prompt.prompt_id for sample in found.samples}) == 1

    @pytest.mark.parametrize(
        "task",
        [[{"base_status": "pass", "plus_status": None}], {"base": [["success", []]], "plus": []}],
    )
    def test_extra_tests_that_were_not_run_are_not_failed(self, importer, task):
        found = importer.add("r.json", {"eval": {"add/0": task}}, MODEL).load()
        assert [sample.imported_values for sample in found.samples] == [{"base_pass": 1}]

    def test_samples_hold_a_solution_or_a_completion(self, importer):
        rows = [
            {"task_id": "add/0", "solution": CODE},
            {"task_id": "add/0", "completion": "    return x"},
        ]
        found = importer.add("s.jsonl", rows, MODEL).load(n_problems=1)
        assert [(s.sample, s.response) for s in found.samples] == [(0, CODE), (1, "    return x")]

    def test_a_solution_among_other_fields_may_be_the_reference(self, importer):
        rows = [{"task_id": "add/0", "solution": CODE, "output": "pass"}]
        assert "nothing to measure" in importer.add("s.jsonl", rows, MODEL).refusal(n_problems=1)

    def test_the_model_must_be_named_and_the_status_known(self, importer):
        results = {"eval": {"add/0": [{"base_status": "pass"}]}}
        assert 'add model = "its name"' in importer.add("r.json", results).refusal()
        results = {"eval": {"add/0": [{"base_status": "skipped"}]}}
        assert "skipped" in importer.add("r.json", results, MODEL).refusal()


def inspect_sample(number, value="C", *, stop="stop", tokens=5, score=None, **fields):
    content = [
        {"type": "reasoning", "reasoning": "Hm."},
        {"type": "text", "text": "attachment://k"},
    ]
    reply = {"role": "assistant", "content": content, "source": "generate"}
    sent = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Now: add."}]
    return {
        "id": number, "epoch": 1, "input": "add.", "target": "1", "attachments": {"k": CODE},
        "messages": [*sent, reply, {"role": "user", "content": "Sure?"}],
        "output": {"choices": [{"message": reply, "stop_reason": stop}], "usage": {"output_tokens": tokens}},
        "scores": {"check": {"value": value, **(score or {})}},
    } | fields  # fmt: skip


def inspect_log(samples, status="success"):
    return {
        "version": 2,
        "status": status,
        "eval": {"task": "t", "model": "a/m"},
        "samples": samples,
    }


def archive(entries, compression=zipfile.ZIP_ZSTANDARD):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as file:
        for name, content in entries:
            file.writestr(name, json.dumps(content))
    return data.getvalue()


class TestInspect:
    @pytest.mark.filterwarnings("ignore:Duplicate name")
    @pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
    def test_an_archive_reads_as_its_json_does(self, importer, compression):
        first, second = inspect_sample(1), inspect_sample(1, "I", epoch=2)
        entries = [
            ("samples/1_epoch_2.json", second),
            ("samples/1_epoch_1.json", inspect_sample(1, "I")),
        ]
        entries += [("samples/1_epoch_1.json", first), ("header.json", inspect_log(None))]
        found = importer.add("log.eval", archive(entries, compression)).load()
        assert (
            found.samples == importer.add("log.json", inspect_log([first, second])).load().samples
        )
        assert values(found, "check", "output_tokens") == [(1, 5), (0, 5)]
        assert {(s.model, s.prompt.prompt, s.response) for s in found.samples} == {
            ("a/m", "Be brief.\n\nNow: add.", CODE)
        }

    def test_scores_of_every_kind(self, importer):
        kinds = ["C", "P", "I", "N", "Yes", "0.25", True, float("nan")]
        found = importer.add(
            "a.json", inspect_log([inspect_sample(n, v) for n, v in enumerate(kinds)])
        ).load()
        assert [x for (x,) in values(found, "check")] == [1, 0.5, 0, 0, 1, 0.25, 1, None]
        found = importer.add(
            "a.json", inspect_log([inspect_sample(1, {"Runs": "C", "grade": "B"})])
        ).load()
        assert found.samples[0].imported_values == {"check.Runs": 1, "output_tokens": 5}
        assert "`check.grade` is left out" in found.notes[0]

    def test_a_fault_of_the_tool_or_the_provider_is_no_failure(self, importer):
        samples = [
            inspect_sample(0, "I", stop="max_tokens"),
            inspect_sample(1, "I", error={"message": "HTTP 500"}, output={"choices": []}),
            inspect_sample(2, "I", stop="content_filter"),
            inspect_sample(3, "I", stop="model_length", tokens=0),
            inspect_sample(4, "I", score={"reason": "grader_failed"}),
            inspect_sample(5, "I", error={"message": "The sandbox died."}),
            inspect_sample(6, "I", invalidation={"reason": "A bad run."}),
        ]
        found = importer.add("a.json", inspect_log(samples)).load()
        assert values(found, "check") == [(0,)] + [(None,)] * 6
        assert [s.missing_reason for s in found.samples] == [
            None,
            "no_reply",
            "filtered",
            "no_reply",
            None,
            None,
            "no_reply",
        ]
        assert found.samples[0].imported_finish_reason == "length"
        assert "check (6 missing)" in found.notes[0]

    def test_an_unfinished_run_is_read_and_said_to_be(self, importer):
        entries = [
            ("_journal/start.json", {"eval": {"task": "t", "model": "m"}}),
            ("samples/1_epoch_1.json", inspect_sample(1)),
        ]
        assert "did not finish" in importer.add("a.eval", archive(entries)).load().notes[0]

    @pytest.mark.parametrize(
        ("name", "content", "expected"),
        [
            ("a.json", inspect_log(None), "no samples"),
            ("a.json", inspect_log([inspect_sample(1)] * 2), "count twice"),
            ("a.json", inspect_log([{"id": 1}]), "not laid out as expected"),
            ("a.eval", archive([("header.json", inspect_log(None))])[:-30], "cannot be read"),
            (
                "a.eval",
                archive([("header.json", {}), ("samples/1_epoch_1/skeleton.json", {})]),
                "chunks",
            ),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_refusals(self, importer, name, content, expected):
        assert expected in importer.add(name, content).refusal()

    def test_shuffled_runs_are_not_paired_by_position(self, importer):
        def add_runs(keys=""):
            for level, order in (("a", "xy"), ("b", "yx")):
                samples = [
                    inspect_sample(n, input=text, target=text) for n, text in enumerate(order)
                ]
                importer.add(
                    f"{level}.json", inspect_log(samples), f'levels.style = "{level}"\n{keys}'
                )
            return importer

        assert "targets differ" in add_runs().refusal()
        found = add_runs('columns.problem_id = "input"').load()
        assert [sample.prompt.problem_id for sample in found.samples] == list("xyyx")


def promptfoo_result(test, prompt=0, *, passed=True, task=None, **fields):
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Add."}]
    return {
        "testIdx": test, "promptIdx": prompt, "provider": {"id": "p:m", "label": ""},
        "prompt": {"raw": json.dumps(chat), "label": ["plain", "Think hard.\n{{task}}"][prompt % 2]},
        "vars": {"task": test if task is None else task}, "cost": 0.5,
        "response": {"output": CODE, "tokenUsage": {"completion": 5}},
        "success": passed, "score": int(passed), "namedScores": {"Tidy code": 0.5},
        "gradingResult": {"pass": passed, "reason": "Checked."}, "failureReason": int(not passed),
        **({} if passed else {"error": "Expected another output."}),
    } | fields  # fmt: skip


class TestPromptfoo:
    def test_every_container_gives_one_comparison_of_its_prompts(self, importer):
        results = [promptfoo_result(0, 1, passed=False), promptfoo_result(0, 0)]
        summary = {"version": 3, "results": results}
        forms = [("a.json", {"results": summary}), ("b.json", summary), ("c.jsonl", results)]
        found, *others = [importer.add(name, content).load() for name, content in forms]
        assert [other.samples for other in others] == [found.samples] * 2
        assert values(found, "success", "score", "Tidy code", "output_tokens", "cost_usd") == [
            (1, 1, 0.5, 5, 0.5),
            (0, 0, 0.5, 5, 0.5),
        ]
        factor = found.factors["prompt_label"]
        assert (factor.reference, [level[:20] for level in factor.levels]) == (
            "plain",
            ["plain", "Think hard. {{task}}"],
        )
        assert len({(s.prompt.problem_id, s.model, s.prompt.prompt) for s in found.samples}) == 1
        assert found.samples[0].prompt.prompt == "Be brief.\n\nAdd."

    def test_only_a_failed_assertion_is_a_failure(self, importer):
        grader = {"pass": False, "componentResults": [{"metadata": {"graderError": True}}]}
        changes = [
            {},
            {"failureReason": 2, "response": {"error": "HTTP 429"}, "gradingResult": None},
            {"failureReason": None, "response": None, "gradingResult": None},
            {"failureReason": 2, "gradingResult": None},
            {"gradingResult": grader},
            {"response": {"output": "", "finishReason": "content_filter"}},
            {"success": True, "gradingResult": {"pass": True, "reason": "No assertions"}},
        ]
        results = [promptfoo_result(n, passed=False, **each) for n, each in enumerate(changes)]
        found = importer.add("a.jsonl", results).load()
        assert values(found, "success", "Tidy code") == [(0, 0.5)] + [(None, None)] * 6
        assert [s.missing_reason for s in found.samples] == [
            None,
            "no_reply",
            "no_reply",
            None,
            None,
            "filtered",
            None,
        ]

    def test_repeats_are_samples_and_a_cached_reply_is_not_free(self, importer):
        cached = {"output": {"a": 1}, "cached": True, "tokenUsage": {"cached": 9, "completion": 0}}
        results = [
            promptfoo_result(0, task="x"),
            promptfoo_result(1, task="x", response=cached, cost=0),
        ]
        found = importer.add("a.jsonl", results).load()
        assert [(s.sample, s.response) for s in found.samples] == [(0, CODE), (1, '{"a": 1}')]
        assert values(found, "cost_usd", "output_tokens") == [(0.5, 5), (None, None)]

    def test_what_would_be_merged_is_refused(self, importer):
        assert (
            "own in promptfoo"
            in importer.add("a.jsonl", [promptfoo_result(0, 0), promptfoo_result(0, 2)]).refusal()
        )
        assert "count twice" in importer.add("a.jsonl", [promptfoo_result(0)] * 2).refusal()

    def test_a_score_whose_name_is_taken_can_be_renamed(self, importer):
        results = [promptfoo_result(0, namedScores={"t_word": 3})]
        assert "is a built-in feature" in importer.add("a.jsonl", results).refusal()
        keys = 'metrics = ["words", "solved"]\ncolumns = { words = "t_word", solved = "success" }'
        assert importer.add("a.jsonl", results, keys).load().samples[0].imported_values == {
            "words": 3,
            "solved": 1,
        }


def harness_sample(number, scores, **fields):
    return {
        "doc_id": number, "doc": {"question": f"q{number}"}, "filter": "none", "metrics": list(scores),
        "arguments": {"gen_args_0": {"arg_0": "Add.", "arg_1": {"until": []}}},
        "resps": [["It is 3."]], "filtered_resps": ["3"], **scores,
    } | fields  # fmt: skip


class TestHarness:
    NAME = "samples_my_task_2026-01-01T00-00-00.5.jsonl"

    def test_the_summary_beside_it_names_the_model_and_the_directions(self, importer):
        summary = {
            "results": {},
            "versions": {},
            "config": {},
            "model_name": "org/m",
            "higher_is_better": {"my_task": {"slips": False}},
        }
        path = importer.study.path / "results_2026-01-01T00-00-00.5.json"
        path.write_text(json.dumps(summary))
        scores = {"acc": 1, "slips": 2, "bleu": ["a", "b"], "perplexity": -3.5}
        found = importer.add(self.NAME, [harness_sample(0, scores)]).load()
        assert [(s.model, s.prompt.prompt, s.response) for s in found.samples] == [
            ("org/m", "Add.", "It is 3.")
        ]
        assert {name: c["good_direction"] for name, c in found.columns.items()} == {
            "acc": "higher",
            "slips": "lower",
        }
        assert path in input_files(load_study(importer.study.path))
        assert "--log_samples" in importer.add(path.name, None).refusal()

    def test_filters_are_scores_of_one_reply(self, importer):
        rows = [
            harness_sample(0, {"em": score}, filter=name)
            for name, score in (("strict", 0), ("loose", 1))
        ]
        found = importer.add(self.NAME, rows, MODEL).load()
        assert [s.imported_values for s in found.samples] == [{"em,strict": 0, "em,loose": 1}]
        assert "count twice" in importer.add(self.NAME, rows * 2, MODEL).refusal()

    def test_repeats_of_a_coding_task_in_a_chat(self, importer):
        chat = [json.dumps([{"role": "user", "content": "Add."}])]
        row = harness_sample(
            0,
            {"pass@1": 0.5},
            doc={"task_id": "add/0"},
            filtered_resps=[[CODE, "pass"]],
            arguments=[[chat, {}]],
        )
        del row["metrics"]
        found = importer.add(self.NAME, [row], MODEL).load(n_problems=1)
        assert [(s.prompt.prompt, s.response, s.imported_values) for s in found.samples] == [
            ("Add.", text, {"pass@1": 0.5}) for text in (CODE, "pass")
        ]

    def test_multiple_choice_has_no_reply_to_miss(self, importer):
        row = harness_sample(
            0, {"acc": 1}, arguments=[["Which?", " A"]], resps=[[["-1.5", "False"]]]
        )
        assert (
            importer.add(self.NAME, [row], MODEL).load().samples[0].missing_reason == "no_response"
        )

    def test_runs_are_paired_by_their_documents_not_by_position(self, importer):
        importer.add("a.jsonl", [harness_sample(0, {"acc": 1})], f'{MODEL}\nlevels.style = "a"')
        other = harness_sample(0, {"acc": 1}, doc={"question": "another"})
        assert (
            "no problem in common"
            in importer.add("b.jsonl", [other], f'{MODEL}\nlevels.style = "b"').refusal()
        )
