"""Running JavaScript with the `node` on the PATH."""

import json
import re
from pathlib import Path

from ingest.grading.sandbox.protocol import Command
from ingest.languages.toolchain import Canary, Function, Recipe, ask, contents_of

_FIX = "install Node.js 18 or later, for example with `apt-get install nodejs`."
_HARNESS = Path(__file__).with_name("harness.cjs")
_IS_A_MODULE = re.compile(r"(?m)^(?:import\s*[\w{*'\"]|export\s|(?:\w[^\n({]*= *|for )?await\b)")
# Address space that node reserves as it starts, and hardly uses.
_RESERVED_MB = 1024
_IS_A_CALL = re.compile(r"\(|(?!(?:if|for|while|switch|throw)\b)[\w$.]+\s*\(")
_COMMENTS_ABOVE = re.compile(r"\A(?:\s|//.*|/\*(?s:.*?)\*/)*")
_DEBIANS_MODULES = "/usr/share/nodejs"


def _awaited(statement: str) -> str:
    """A call may start asynchronous asserts, as `main().catch(...)` does."""
    is_a_call = _IS_A_CALL.match(_COMMENTS_ABOVE.sub("", statement))
    return f"await\n{statement}" if is_a_call else statement


class Node:
    canary = Canary(
        script="console.log(2 * require('fs').readFileSync('/dev/stdin', 'utf8'))",
        function="const twice = (n) => 2 * n",
        asserts="console.assert",
    )

    def __init__(self) -> None:
        # What is on the PATH may be a version manager's script.
        answer = ask("node", "-p", "JSON.stringify([process.execPath, process.version])", fix=_FIX)
        self._executable, version = json.loads(answer.stdout.splitlines()[-1])
        libraries = Path(self._executable).parents[1] / "lib"
        self._modules = (str(libraries / "node_modules"), _DEBIANS_MODULES)
        self._readable = (self._executable, *self._modules, *map(str, libraries.glob("*.so*")))
        self.description = repr((version, contents_of(self._modules)))

    def script(self, code: str, memory_mb: int) -> Recipe:
        name = "program.mjs" if _IS_A_MODULE.search(code) else "program.cjs"
        return Recipe({name: code.encode()}, self._command(memory_mb, name))

    def tests(self, function: Function, memory_mb: int) -> Recipe:
        code = f"{function.given};\n{function.code}\n;"
        names = f"[{', '.join([function.entry_point, *function.types])}]"
        if _IS_A_MODULE.search(code):
            name, code = "program.mjs", f"{code}export const underTest = {names}"
        else:
            name, code = "program.cjs", f"{code}module.exports = {{ underTest: {names} }}"
        steps = "".join(
            "".join(f"{statement};\n" for statement in test.setup)
            + f"await $test({number}, async () => {{\n{_awaited(test.source)}\n}});\n"
            for number, test in enumerate(function.tests)
        )
        tests = (
            f"module.exports = async ({{ $test, console, JSON, Math, require }}, {names}) => {{\n"
            "require.main = module;\n"  # Tests may stand behind a main guard.
            f"{function.statement};\n{{\n{function.helpers};\n{{\n{steps}}}}}}}"
        )
        files = {name: code.encode(), "tests.cjs": tests.encode()}
        command = self._command(memory_mb, _HARNESS.name, name, str(len(function.tests)))
        return Recipe(files | {_HARNESS.name: _HARNESS.read_bytes()}, command)

    def _command(self, memory_mb: int, *arguments: str) -> Command:
        options = (
            f"--max-old-space-size={memory_mb}",
            "--v8-pool-size=1",
            "--random-seed=1",  # Tests that draw random inputs draw the same for every program.
            "--openssl-config=/dev/null",
        )
        return Command(
            (self._executable, *options, *arguments),
            memory_mb + _RESERVED_MB,
            self._readable,
            environment=(f"NODE_PATH={':'.join(self._modules)}",),
            stack_mb=8,  # Each of its threads reserves as much.
        )
