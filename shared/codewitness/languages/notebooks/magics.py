"""Turns IPython's magics, shell lines and help requests into Python, line for line."""

from __future__ import annotations

import re

from codewitness.text.notebooks import CELL_MARK

_RUNS_PYTHON = "time|timeit|prun|capture|debug|memit"
_OTHER_CELL = re.compile(rf"\s*%%(?!(?:{_RUNS_PYTHON})\b)")
_TIMED = re.compile(rf"([ \t]*(?:[\w, ]+= *)?)%(?:{_RUNS_PYTHON}) +(?:-[nrpls] *\w+ +|-\w+ +)*(?=[^\s-])")
_ESCAPE = re.compile(r"(?P<start>[ \t]*(?:[\w.,()\[\] ]+= *(?=[!%]))?)[!%?](?:\\\n|[^\n])*")
_HELP = re.compile(r"(?P<start>[ \t]*)[\w.*]+\?\??[ \t]*$", re.MULTILINE)
_AUTOMAGIC = re.compile(
    r"(?P<start>)(?:pip|conda|cd|ls|mkdir|cat|rm|cp|mv) +[\w.~/-][^\n=(]*(?:[=<>]=[^\n]*)?$", re.MULTILINE
)
_TOKEN = re.compile(
    r"""'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|#[^\n]*|\\\n|[()\[\]{}\n]""",
    re.DOTALL,
)


def without_magics(source: bytes) -> bytes:
    cells = CELL_MARK.split(source.decode())[::2]
    return "".join(map(_as_python, cells)).encode()


def _as_python(cell: str) -> str:
    if _OTHER_CELL.match(cell):
        return "\n" * cell.count("\n")
    pieces, position = [], 0
    while position < len(cell):
        if timed := _TIMED.match(cell, position):
            pieces.append(timed[1])
            position = timed.end()
        magic = _ESCAPE.match(cell, position) or _HELP.match(cell, position) or _AUTOMAGIC.match(cell, position)
        end = magic.end() if magic else _end_of_statement(cell, position)
        pieces.append(f"{magic['start']}None" + "\n" * magic[0].count("\n") if magic else cell[position:end])
        position = end
    return "".join(pieces)


def _end_of_statement(cell: str, start: int) -> int:
    """Within brackets or a string, a line that starts with `%` or `!` is plain Python."""
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        if token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
        elif token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)
