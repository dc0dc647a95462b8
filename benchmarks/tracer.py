"""Records which calls a Python project's own tests make, for `traces.py`.

    python tracer.py NAME.ran.jsonl.gz MODULE_OR_SCRIPT [ARGUMENT]...

Run it in the project's root, with a Python that runs those tests in one process. Only calls that spell their callee's
name are kept, as when `x.save()` reaches a `save`. That leaves out callbacks, properties, operators and constructors.
"""

from __future__ import annotations

import ast
import gzip
import json
import runpy
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Outline(NamedTuple):
    functions: dict[int, Function]
    """By first line, decorators included."""
    callers: dict[tuple[int, str | None], Function]
    """The innermost function around each call, by the call's line and name."""


@cache
def outline_of(file: str) -> Outline:
    outline = Outline({}, {})

    def visit(node: ast.AST, around: Function | None) -> None:
        if isinstance(node, ast.Call) and around:
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            for line in (node.lineno, node.func.end_lineno):
                outline.callers[line, name] = around
        if isinstance(node, Function):
            outline.functions[min(part.lineno for part in [node, *node.decorator_list])] = node
        for child in ast.iter_child_nodes(node):
            visit(child, node if isinstance(node, Function) and isinstance(child, ast.stmt) else around)

    if file.endswith(".py") and Path(file).exists():
        visit(ast.parse(Path(file).read_bytes()), None)
    return outline


def calls_made(root: str, program: str) -> set[tuple[str, int, str, int, str]]:
    """Each call within the root, as the caller's file and line and the callee's file, first line and name."""
    calls = set()

    def record(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and (code := frame.f_code).co_filename.startswith(root) and (back := frame.f_back):
            calls.add(
                (back.f_code.co_filename, back.f_lineno or 0, code.co_filename, code.co_firstlineno, code.co_name)
            )

    is_script = program.endswith(".py")
    sys.path[0] = str(Path(program).resolve().parent if is_script else Path(root))
    run = runpy.run_path if is_script else runpy.run_module
    threading.setprofile(record)
    sys.setprofile(record)
    with suppress(SystemExit):
        run(program, run_name="__main__")
    sys.setprofile(None)
    return {call for call in calls if call[0].startswith(root)}


def main() -> None:
    root, output = f"{Path.cwd()}/", Path(sys.argv[1]).resolve()
    del sys.argv[:2]
    lines = set()
    for caller_file, line, callee_file, first_line, name in calls_made(root, sys.argv[0]):
        caller = outline_of(caller_file).callers.get((line, name))
        callee = outline_of(callee_file).functions.get(first_line)
        if caller and callee:
            call = {
                "caller": [caller_file.removeprefix(root), caller.name, caller.lineno],
                "callee": [callee_file.removeprefix(root), name, callee.lineno],
            }
            lines.add(json.dumps(call) + "\n")
    output.write_bytes(gzip.compress("".join(sorted(lines)).encode(), mtime=0))


if __name__ == "__main__":
    main()
