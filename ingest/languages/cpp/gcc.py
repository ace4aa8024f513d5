"""Building C++ with the `g++` on the PATH.

g++ only starts a compiler, an assembler and a linker. We ask it for their command lines and run
each ourselves, so that nothing in the sandbox needs to start a process.
"""

import re
import shlex
import shutil
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from ingest.grading.sandbox.protocol import Command
from ingest.languages.cpp.forwarding import forwarder
from ingest.languages.toolchain import Canary, Function, Recipe, ask, contents_of
from warehouse.keys import key_of

_FIX = "install GCC 9 or later, for example with `apt-get install g++`."
_HARNESS = Path(__file__).with_name("harness.hpp")
_COMPILER_MB = 2048
_OPTIONS = ("-std=gnu++17", "-w", "-fmax-errors=1", "-fno-diagnostics-show-caret")
# A contest's judge optimises. A function's tests are small, and compile faster without.
_SCRIPT_OPTIONS = (*_OPTIONS, "-O2", "-DONLINE_JUDGE")
_WHOLE_LIBRARY = "bits/stdc++.h"
_LIBRARY_OF_HEADER = {"<openssl/": "-lcrypto", "<gmp": "-lgmp"}
_MACRO = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)")
_INCLUDE = re.compile(r"(?m)^[ \t]*#[ \t]*include.*\n?")

_TESTS = """\
{given}
#define main the_programs_own_main
#line 1 "program.cpp"
{code}

#line 1 "tests.cpp"
namespace promptcause_tests {{
{forwarder}
}}
{undefine}
{includes}
#undef assert
#define assert(...) promptcause::check(static_cast<bool>((__VA_ARGS__)), #__VA_ARGS__)
// In here, the tests' own names hide the program's.
namespace promptcause_tests {{
{replaced}
{helpers}
void run_all() {{
{steps}
}}
}}
int main() {{ promptcause_tests::run_all(); _exit(0); }}
"""


class Gcc:
    canary = Canary(
        script='#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d", 2 * n); }',
        function="int twice(int n) { return 2 * n; }",
        asserts="assert",
    )

    def __init__(self) -> None:
        report = ask("g++", "-E", "-v", "-xc++", "/dev/null", fix=_FIX).stderr
        search = report.partition("<...> search starts here:")[2].partition("End of search")[0]
        self._headers = [line.strip() for line in search.strip().splitlines()]
        self._version = ask("g++", "-dumpmachine", fix=_FIX).stdout + _version_in(report)
        self.description = repr((self._version, contents_of(self._headers)))
        self._lock = threading.Lock()
        self._commands: dict[tuple[str, ...], tuple[str, ...]] = {}

    def script(self, code: str, memory_mb: int) -> Recipe:
        folders = []
        if _WHOLE_LIBRARY in code:
            text = f"#include_next <{_WHOLE_LIBRARY}>\n"
            folders.append(self._precompiled(_WHOLE_LIBRARY, text, _SCRIPT_OPTIONS))
        return self._recipe(code, _SCRIPT_OPTIONS, folders, memory_mb)

    def tests(self, function: Function, memory_mb: int) -> Recipe:
        folder = self._precompiled(_HARNESS.name, _HARNESS.read_text(), _OPTIONS)
        macros = {"main", *_MACRO.findall(function.code)} - {*_MACRO.findall(function.given)}
        source = _TESTS.format(
            given=function.given,
            code=function.code,
            forwarder=forwarder(function.entry_point, function.declarations),
            undefine="\n".join(f"#undef {name}" for name in sorted(macros)),
            includes="".join(_INCLUDE.findall(function.helpers)),
            replaced=function.replaced,
            helpers=_INCLUDE.sub("", function.helpers),
            steps="\n".join(
                "\n".join([*test.setup, f"promptcause::test({number}, [&] {{", test.source, "});"])
                for number, test in enumerate(function.tests)
            ),
        )
        return self._recipe(f"#include <{_HARNESS.name}>\n{source}", _OPTIONS, [folder], memory_mb)

    def _recipe(
        self, source: str, options: Sequence[str], folders: list[str], memory_mb: int
    ) -> Recipe:
        libraries = [flag for header, flag in _LIBRARY_OF_HEADER.items() if header in source]
        steps = {
            "program.s": ("-S", *options, *(f"-I{folder}" for folder in folders), "program.cpp"),
            "program.o": ("-c", "program.s"),
            "program": ("-fno-use-linker-plugin", "-pthread", "-s", "program.o", *libraries),
        }
        lines = {product: self._command(*given, "-o", product) for product, given in steps.items()}
        linked = tuple(each[2:] for each in lines["program"] if each.startswith("-L"))
        readable = (*self._headers, *folders, *linked)
        builds = [
            Command(line, _COMPILER_MB, (line[0], *readable), product=product)
            for product, line in lines.items()
        ]
        run = Command(("./program",), memory_mb, linked)
        return Recipe({"program.cpp": source.encode()}, run, builds)

    def _command(self, *arguments: str) -> tuple[str, ...]:
        """Return the one command that g++ would run for these arguments."""
        if arguments not in self._commands:
            plan = ask("g++", "-###", *arguments, fix=_FIX).stderr.splitlines()
            tool, *rest = shlex.split([line for line in plan if line.startswith(" ")][-1])
            if Path(tool).name == "collect2":  # It only starts the linker.
                tool = ask("g++", "-print-prog-name=ld", fix=_FIX).stdout.strip()
            self._commands[arguments] = (shutil.which(tool) or tool, *rest)
        return self._commands[arguments]

    def _precompiled(self, name: str, text: str, options: Sequence[str]) -> str:
        """Return a folder with this header and its compiled form, which is kept between runs."""
        cache = platformdirs.user_cache_path("promptcause", ensure_exists=True)
        folder = cache / f"headers-{key_of(self._version, name, text, options)}"
        with self._lock:
            if not folder.exists():
                with tempfile.TemporaryDirectory(dir=cache) as scratch:
                    header = Path(scratch, "headers", name)
                    header.parent.mkdir(parents=True)
                    header.write_text(text)
                    arguments = ("-xc++-header", str(header), "-o", f"{header}.gch")
                    ask("g++", *options, *arguments, fix=_FIX)
                    if not folder.exists():  # Another study may have made it meanwhile.
                        Path(scratch, "headers").rename(folder)
        return str(folder)


def _version_in(report: str) -> str:
    return "".join(line for line in report.splitlines() if " version " in line)
