"""A whole run on replies, rephrasings and prompts that are degenerate, at or past their limits.

python -m benchmarks.absurd_study DIR
"""

import itertools
import sys
from pathlib import Path

from benchmarks.limits import SHAPES, repeated
from benchmarks.meter import measure
from ingest.limits import PROGRAM, PROMPT, REPLY
from tests.support.server import ScriptedServer, able_model, completion, model_sections, prompt_of
from tests.support.studies import COMMAND, StudyFolder, write_jsonl

_RIGHT = "def add(x):\n    return x + 0\n"
_PROGRAMS = ["open brackets", "surrogates and NUL", "repeated asserts", "a long sum", "methods"]
REPLIES = {
    "right": _RIGHT,
    "right after long reasoning": f"<think>{'So. ' * REPLY.most}</think>{_RIGHT}",
    "past the limit": _RIGHT + "#" * 5 * REPLY.most,
    "a long program": _RIGHT + repeated("    x = 1\n", "def unused():\n")(2 * PROGRAM.most),
    "nested brackets": f"def add(x):\n    return {'[' * 20_000}{']' * 20_000}",
    "nested blocks": "def add(x):\n" + "".join(f"{' ' * n}if x:\n" for n in range(1, 400)),
    "nested just within Python's limit": f"def add(x):\n    return {'(' * 190}x{')' * 190}",
    **{name: "```python\n" + SHAPES[name](PROGRAM.most - 100) for name in _PROGRAMS},
}
PROMPTS = [
    repeated("The cat adds a list.\n\n")(PROMPT.most),
    repeated(">>> add($)\n%\n", "Add \0 \ud800.\n")(PROMPT.most),
    SHAPES["open brackets"](5000) + " Add them.",
]
_OUTCOMES = """
    select model, count(*), max(length(response)), count(code), count(*) filter (passed)
    from marts.programs group by all order by all
"""


def main() -> None:
    study, replies = StudyFolder(Path(sys.argv[1])), itertools.cycle(REPLIES.values())

    def script(body: dict[str, object]) -> object:
        if "plus 0" not in prompt_of(body):
            return able_model(body)
        return completion("word " * PROMPT.most if body["model"] == "rephraser" else next(replies))

    rows = [{"model": name, "response": text, "prompt": "Add."} for name, text in REPLIES.items()]
    rows += [{"model": "long prompts", "response": _RIGHT, "prompt": text} for text in PROMPTS]
    write_jsonl(study.path / "made.jsonl", [row | {"problem_id": "add/0"} for row in rows])
    with ScriptedServer(script) as server:
        design = f'intentions = ["length"]\nprompts_per_problem = 3\nsamples = {len(REPLIES)}'
        sections = f'{model_sections(server.url)}[[imports]]\npath = "made.jsonl"'
        study.write(f"[design]\n{design}\n{sections}", n_problems=3)
        used, _ = measure([*COMMAND, "run", study.path])
    study.call("report", "-o", str(study.path / "report.html"))

    print(f"{'model':36}{'samples':>8}{'longest':>12}{'with code':>11}{'passed':>8}")
    for row in study.rows(_OUTCOMES):
        print("{:36}{:>8}{:>12,}{:>11}{:>8}".format(*row))
    print("Missing prompts:", study.rows("select problem_id, reason from marts.missing_prompts"))
    print(f"The run took {used.cpu_seconds:.0f} CPU seconds, and {used.megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
