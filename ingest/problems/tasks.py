"""A team's own task: a folder of `prompt.md`, pytest files, and perhaps `solution.py`."""

import ast
import builtins
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ingest.limits import TASK_FILES, TASK_SIZE, TEXT
from ingest.problems.problem import Problem, PytestCase, Suite
from ingest.problems.sources import parsed, top_level
from ingest.study.text_files import read_prompt, read_text
from warehouse.errors import BadInputError

FIELDS = ("task_id",)
FOLDER_MARKER = "prompt.md"

_MODULE = "solution"
TEST_FILES = ("test_*.py", "*_test.py")  # As in pytest.
# No plugin loads by itself, since some shuffle or repeat tests. These load where tests use them.
_PLUGINS = {
    "mocker": "pytest_mock",
    "mark.asyncio": "pytest_asyncio.plugin",
    "mark.anyio": "anyio.pytest_plugin",
}


class Folder(dict[str, Any]):
    """A task's record. Its files are its own, and the `conftest.py` of folders up to `root`."""

    def __init__(self, problem_id: str, path: Path, files: list[Path], root: Path) -> None:
        super().__init__(task_id=problem_id)
        self.path, self.files, self.root = path, files, root


def is_test_file(path: Path) -> bool:
    return any(map(path.match, TEST_FILES))


def read(problem_id: str, record: dict[str, Any]) -> Problem:
    assert isinstance(record, Folder)
    folder, paths, root = record.path, record.files, record.root
    description = read_prompt(folder / FOLDER_MARKER)
    if not description.strip():
        raise BadInputError(f"{FOLDER_MARKER} is empty.", "describe the task in it.")
    solution = folder / f"{_MODULE}.py"
    reference = read_text(solution, TEXT) if solution.exists() else ""
    paths = [path for path in paths if path not in (solution, folder / FOLDER_MARKER)]
    TASK_FILES.check(len(paths), "this task")
    TASK_SIZE.check(sum(path.stat().st_size for path in paths), "this task")
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    own = folder.relative_to(root).as_posix()
    references = (reference,) if reference.strip() else ()
    if not any(map(is_test_file, paths)):
        return Problem(problem_id, description, references=references)

    modules = [parsed(content, name) for name, content in files.items() if name.endswith(".py")]
    solved = ast.Module(top_level(reference), [])
    sources = [ast.unparse(module) for module in modules]
    names = _wanted_names(modules) or _public_names(solved)
    if not names or not any(_MODULE in source for source in sources):
        raise BadInputError(
            f"the tests take nothing from the module `{_MODULE}`, so they cannot test a program.",
            f"import what they test, as in `from {_MODULE} import parse`.",
        )
    local = {_MODULE, *(part.removesuffix(".py") for name in files for part in name.split("/"))}
    plugins = [
        plugin for sign, plugin in _PLUGINS.items() if any(sign in source for source in sources)
    ]
    packages = {
        name
        for module in [*modules, solved]
        for name in _imports(module)
        if name.partition(".")[0] not in local | sys.stdlib_module_names
    }
    listing = ", ".join(f"`{name}`" for name in names)
    return Problem(
        problem_id,
        description,
        instruction=f"Solve this task in Python, as one module that defines {listing}.",
        entry_point=names[0],
        test_names=frozenset(names[1:]),
        references=references,
        suite=Suite(own, files, tuple(plugins), tuple(sorted({"pytest", *packages, *plugins}))),
        tests=(PytestCase(""),),
    )


def _wanted_names(modules: list[ast.Module]) -> list[str]:
    """Return what the tests take from the program, with the names that they call first."""
    nodes = [node for module in modules for node in ast.walk(module)]
    aliases = {_MODULE} | {
        node.asname for node in nodes if isinstance(node, ast.alias) and node.name == _MODULE
    }
    names = []
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[-1] == _MODULE:
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in aliases:
            names.append(node.attr)
    if "*" in names:
        names += _undefined_names(nodes)
    callees = [node.func for node in nodes if isinstance(node, ast.Call)]
    called = {getattr(callee, "id", None) or getattr(callee, "attr", None) for callee in callees}
    wanted = {name for name in names if name != "*" and not name.startswith("__")}
    return sorted(wanted, key=lambda name: (name not in called, name))


def _undefined_names(nodes: list[ast.AST]) -> set[str]:
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    for node in nodes:  # Definitions, imports and parameters.
        name = (
            getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "arg", "")
        )
        bound.add(str(name).partition(".")[0])
    return {node.id for node in names} - bound - vars(builtins).keys()


def _public_names(module: ast.Module) -> list[str]:
    definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    return [n.name for n in module.body if isinstance(n, definitions) and n.name[0] != "_"]


def _imports(module: ast.Module) -> Iterator[str]:
    """Yield the modules that the code needs. One that it imports under a condition is optional."""
    nodes: list[ast.AST] = [module]
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "importorskip":
            # Skipping would let a wrong program pass.
            yield from (str(each.value) for each in node.args[:1] if isinstance(each, ast.Constant))
        elif not isinstance(node, ast.Try | ast.If):
            nodes += ast.iter_child_nodes(node)
