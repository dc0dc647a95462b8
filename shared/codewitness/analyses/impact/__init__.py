"""The analyses that go beyond one logical form."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec

from codewitness.analyses import inventory
from codewitness.analyses.analysis import SYMBOL, Analysis, Parameter
from codewitness.analyses.impact import changes, cycles, dead, radius, reading
from codewitness.analyses.symbols import counted
from codewitness.answer import Answer

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_DEPTH = Parameter("depth", "integer", f"How many steps to follow. The default is {radius.DEFAULT_DEPTH}.")
_TARGET = Parameter("target", "string", "The symbol at which the path ends.", required=True)
_BASE = Parameter("base", "string", "The earlier commit, tag or branch.", required=True)
_HEAD = Parameter("head", "string", "The later one. The default is the indexed commit.")
_PUBLIC = Parameter("public", "boolean", "Also list exported symbols that the project itself never uses.")
_PACKAGE = Parameter("symbol", "string", "A dependency's name, such as `requests`.", required=True)
_FILE = (
    Parameter("path", "string", "The file's path from the project's root.", required=True),
    Parameter("start_line", "integer", "The default is the first."),
    Parameter("end_line", "integer", f"The default is the last. At most {reading.MOST_LINES} lines are shown."),
)


def _radius_question(symbol: str, depth: int | None = None) -> str:
    bound = f", up to {counted(depth, 'level')}" if depth else ""
    return f"What is the blast radius of `{symbol}`{bound}?"


def _changes_question(base: str, head: str | None = None) -> str:
    return f"What changed between {base} and {head}?" if head else f"What changed since {base}?"


def _analysis(
    name: str, description: str, parameters: tuple[Parameter, ...], run: Callable[..., Answer], ask: Callable[..., str]
) -> Analysis:
    def answer(reader: SnapshotReader, **arguments: Any) -> Answer:
        return msgspec.structs.replace(run(reader, **arguments), interpretation=ask(**arguments))

    return Analysis(name, description, parameters, answer, ask)


ANALYSES = (
    _analysis(
        "blast_radius",
        "What a change to a symbol may affect, with the way to each hit.",
        (SYMBOL, _DEPTH),
        radius.blast_radius,
        _radius_question,
    ),
    _analysis(
        "call_path",
        "A shortest chain of calls from one symbol to another.",
        (SYMBOL, _TARGET),
        radius.call_path,
        "What is the call path from `{symbol}` to `{target}`?".format,
    ),
    _analysis(
        "tests", "The tests that may run a symbol.", (SYMBOL,), radius.tests, "Which tests reach `{symbol}`?".format
    ),
    _analysis(
        "changes",
        "The symbols that a range of commits changes, what they affect, and the tests to run.",
        (_BASE, _HEAD),
        changes.changes,
        _changes_question,
    ),
    _analysis(
        "dead_code",
        "The functions and classes that no entry point leads to.",
        (_PUBLIC,),
        dead.dead_code,
        "Is there dead code?".format,
    ),
    _analysis(
        "import_cycles",
        "The groups of modules that import one another.",
        (),
        cycles.import_cycles,
        "Are there import cycles?".format,
    ),
    _analysis(
        "overview",
        "A project's size, languages, dependencies and most imported modules.",
        (),
        inventory.overview,
        "Give an overview of the project.".format,
    ),
    _analysis("routes", "The HTTP routes and their handlers.", (), inventory.routes, "List the routes.".format),
    _analysis(
        "env_vars",
        "The environment variables, and the code that reads each.",
        (),
        inventory.env_vars,
        "Which environment variables are read?".format,
    ),
    _analysis(
        "dependency_users",
        "The code that imports, calls or inherits from a dependency.",
        (_PACKAGE,),
        inventory.dependency_users,
        "Who uses the dependency `{symbol}`?".format,
    ),
    _analysis("source", "A symbol's source.", (SYMBOL,), reading.source, "Show the source of `{symbol}`.".format),
    _analysis(
        "read_file", "Lines of an indexed file.", _FILE, reading.read_file, "Show the source of `{path}`.".format
    ),
)
