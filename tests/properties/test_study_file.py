"""A study file means the same however it is written, and a damaged one is explained."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.study.loading import load_study
from tests.support.properties import quick
from warehouse.errors import UserError

_TEXTS = st.text(st.characters(codec="utf-8"), max_size=6)
_ODD_TEXTS = ["", " ", "\0", "~\0", "~nobody", "a" * 5000, "http://[", "http://a:b", "{prompt}", "none", "."]  # fmt: skip
_ODD_VALUES = st.recursive(
    st.sampled_from([*_ODD_TEXTS, True, 0, -1, 10**400, 1e308, float("nan"), float("inf")]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_TEXTS, inner, max_size=2),
    max_leaves=3,
)
FULL = {
    "problems": {"source": "p.jsonl", "where": {"level": ["easy"]}, "limit": 5, "language": "cpp"},
    "design": {"prompts_per_problem": 4, "samples": 2, "seed": 0, "intentions": ["length"]},
    "factors": {
        "own": {"kind": "template", "reference": "a", "levels": {"a": "{prompt}", "b": {"system_file": "p.jsonl"}}},
        "tone": {"kind": "intention", "levels": {"kind": "Be kind."}},
    },
    "rephraser": {"provider": "vllm", "model": "r", "server_args": ["-x"], "context_tokens": 9},
    "models": [{
        "name": "m", "provider": "openai", "model": "m", "base_url": "http://127.0.0.1:9/v1", "api_key_env": "KEY",
        "max_tokens": 9, "request_timeout": 1.5, "params": {"temperature": 0.5, "seed": 1}, "usd_per_million": {"input": 1.0, "output": 2.0},
    }],
    "budget": {"max_usd": 1.0},
    "grading": {"timeout": 1.0, "preload": ["json"], "python": "p.jsonl"},
    "analysis": {"discovery": "search", "forbidden_edges": [["t_word", "solved"]]},
    "imports": [{"path": "p.jsonl", "factors": {"f": "old"}, "metrics": ["s"], "lower_is_better": ["s"], "columns": {"s": "t"}}],
}  # fmt: skip


def inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)} = {inline(v)}" for key, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def dotted(table, above=""):
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from dotted(value, f"{above}{inline(key)}.")
        else:
            yield f"{above}{inline(key)} = {inline(value)}"


def in_sections(document):
    for name, value in document.items():
        for table in value if isinstance(value, list) else [value]:
            yield f"[[{name}]]" if isinstance(value, list) else f"[{name}]"
            yield from (f"  {key} = {inline(each)}  # A note." for key, each in table.items())


def places(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()  # fmt: skip
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


def parent_in(document, path):
    for key in path[:-1]:
        document = document[key]
    return document


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "p.jsonl").write_text("Some text.")

    def study(lines, line_end="\n", encoding="utf-8"):
        (folder / "study.toml").write_bytes(line_end.join(lines).encode(encoding))
        return load_study(folder)

    return study


@quick
@given(
    _TEXTS,
    st.integers(1, 1000),
    st.permutations(list(FULL)),
    st.sampled_from([dotted, in_sections]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_values_survive_any_way_of_writing_them(load, text, number, order, spelt, end, encoding):
    document = {name: copy.deepcopy(FULL[name]) for name in order}
    document["design"]["samples"] = number
    document["factors"]["own"]["levels"]["a"] = {"template": f"{text}{{prompt}}", "system": text}
    document["models"][0]["params"]["stop"] = [text]
    study = load(spelt(document), end, encoding)
    assert study.settings == load(dotted(document)).settings
    assert study.settings.design.samples == number
    assert study.settings.models[0].params["stop"] == [text]
    (own,) = (factor for factor in study.factors if factor.name == "own")
    assert own.levels["a"] == (f"{text}{{prompt}}", text)


@quick
@given(st.sampled_from(list(places(FULL))), st.none() | _ODD_VALUES)
def test_any_value_anywhere_is_taken_or_explained(load, path, value):
    document = copy.deepcopy(FULL)
    parent_in(document, path)[path[-1]] = value
    if value is None:
        del parent_in(document, path)[path[-1]]
    try:
        json.dumps(
            [model.identity for model in load(dotted(document)).settings.models], allow_nan=False
        )
    except UserError as error:
        assert "Where: /" in str(error)
        assert "Value error" not in error.fix


@quick
@given(st.integers(0, 1500), st.integers(0, 3), st.sampled_from(["", '"', "[", "\n", "\0", "“", "\\", "=", "."]))  # fmt: skip
def test_a_slip_of_the_hand_is_taken_or_explained(load, place, n_lost, typed):
    text = "\n".join(in_sections(FULL))
    try:
        load([text[:place] + typed + text[place + n_lost :]])
    except UserError as error:
        assert "study.toml" in str(error)


def test_every_misspelt_key_is_named_with_its_right_spelling(load):
    free = {"where", "factors", "levels", "params", "columns"}  # Their keys are the user's own.
    for path in places(FULL):
        if isinstance(key := path[-1], str) and not free.intersection(path[-2:-1]):
            document = copy.deepcopy(FULL)
            parent_in(document, path)[key + "x"] = parent_in(document, path).pop(key)
            with pytest.raises(UserError, match=f"(?s)unknown key `{key}x`.*did you mean `{key}`"):
                load(dotted(document))
