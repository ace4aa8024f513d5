"""Running a task's own pytest cases on a program, in the confined child."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

from .program import REPORT_DESCRIPTOR, describe, to_json
from .protocol import Job

_OPTIONS = (
    *("-c", os.devnull, "--tb=no", "-qq"),
    *("-p", "no:cacheprovider", "-p", "no:faulthandler"),
    *("-W", "ignore::pytest.PytestWarning"),
)


def run_suite(job: Job) -> int:
    """Report as `run_steps` does. A step is `("case", name, place)`; no name asks for the list."""
    import pytest

    folder, plugins, _ = job.suite
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    root = Path.cwd()
    os.chdir(folder)  # Tests open their data by relative paths.
    sys.path.insert(0, str(root / folder))
    runner = _Runner(job, root / folder / "solution.py")

    class Hooks:
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
            outcome = yield
            runner.note(outcome.get_result(), call.excinfo and call.excinfo.value)

        def pytest_exception_interact(self, node: Any, call: Any) -> None:
            if call.when == "collect":
                runner.broken[node.nodeid] = _cause_of(call.excinfo.value)

        def pytest_runtestloop(self, session: Any) -> bool:
            runner.run(session.items)
            return True

    places = (f"--rootdir={root}", f"--confcutdir={root}", f"--basetemp={root / '.tmp'}")
    arguments = [*_OPTIONS, *places, *(f"-p{name}" for name in plugins), "."]
    sys.stderr = complaints = io.StringIO()
    pytest.main(arguments, plugins=[Hooks()])
    # Reached with tests left only if pytest could not start, as when a conftest.py raises.
    last_line = complaints.getvalue().strip().rpartition("\n")[2].removeprefix("E ").strip()
    runner.fail_the_rest(last_line or "pytest stopped early")
    return 0


class _Runner:
    def __init__(self, job: Job, program: Path) -> None:
        self.broken: dict[str, str] = {}
        """Why each file or class that could not be collected could not."""
        self._steps = list(job.steps[job.first_step :])
        self._program = str(program)
        self._seal = job.suite[2]
        self._failure: tuple[str, str] | None = None
        self._started = time.process_time()

    def run(self, items: list[Any]) -> None:
        if not self._steps[0][1]:
            self._report("value", [[item.nodeid for item in items], list(self.broken.values())])
            return
        by_name = {item.nodeid: item for item in items}
        chosen = [
            by_name.get(name) or _renamed(name, place, items) for _, name, place in self._steps
        ]
        for place, item in enumerate(chosen):
            if item is None:
                name = self._steps[0][1]
                causes = [why for where, why in self.broken.items() if name.startswith(where)]
                self._report("error", [*causes, "pytest did not find this case"][0])
                continue
            self._failure = None
            following = next(filter(None, chosen[place + 1 :]), None)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            self._report(*(self._failure or ("value", self._seal)))

    def note(self, report: Any, error: BaseException | None) -> None:
        """Keep the first failure of a case's set-up, body, subtests and tear-down."""
        if self._failure:
            return
        if report.skipped or hasattr(report, "wasxfail") or (report.failed and not error):
            self._failure = "error", "Skipped"  # Or expected to fail. Neither is a pass.
        elif report.failed and error:
            from traceback import walk_tb  # Each module that the server holds slows every fork.

            frames = walk_tb(error.__traceback__)
            in_program = any(frame.f_code.co_filename == self._program for frame, _ in frames)
            is_claim = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
            detail = describe(error)
            if type(error).__name__ == "FixtureLookupError":
                detail = f"FixtureLookupError: there is no fixture {error.argname!r}"  # type: ignore[attr-defined]
            self._failure = "wrong" if is_claim and not in_program else "error", detail

    def fail_the_rest(self, why: str) -> None:
        while self._steps:
            self._report("error", why)

    def _report(self, kind: str, value: object) -> None:
        now = time.process_time()
        os.write(REPORT_DESCRIPTOR, (to_json([kind, value, now - self._started]) + "\n").encode())
        self._started = now
        del self._steps[0]


def _renamed(name: str, place: int, items: list[Any]) -> Any:
    """A case's name can hold a value of the program's, such as a member of its enum."""
    same_function = place < len(items) and items[place].nodeid.split("[")[0] == name.split("[")[0]
    return items[place] if same_function else None


def _cause_of(error: BaseException) -> str:
    return describe(error.__cause__ or error)
