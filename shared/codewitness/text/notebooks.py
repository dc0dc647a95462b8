"""A Jupyter notebook as a script of its code cells, and the way back from a line of that script to a cell."""

from __future__ import annotations

import re
from typing import NamedTuple

import msgspec

from codewitness.errors import InvalidInput

CELL_MARK = re.compile(r"^# %% cell (\d+)$", re.MULTILINE)


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Kernel(msgspec.Struct):
    language: str = ""


class _Language(msgspec.Struct):
    name: str = ""


class _Metadata(msgspec.Struct):
    kernelspec: _Kernel = msgspec.field(default_factory=_Kernel)
    language_info: _Language = msgspec.field(default_factory=_Language)


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


class Place(NamedTuple):
    cell: int
    """Counted from 1, among cells of every type."""
    line: int


def as_script(text: str) -> str:
    """Each code cell under a comment with its number. Outputs, prose and metadata are left out."""
    try:
        notebook = msgspec.json.decode(text, type=_Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidInput(f"not parsed: not a notebook of format 4: {str(error)[:100]}") from None
    language = notebook.metadata.kernelspec.language or notebook.metadata.language_info.name or "python"
    if not language.lower().startswith(("python", "ipython")):
        raise InvalidInput(f"not parsed: the notebook's language is {language[:40]}")
    cells = enumerate(notebook.cells, 1)
    return "".join(f"# %% cell {number}\n{_code(cell)}\n" for number, cell in cells if cell.cell_type == "code")


def _code(cell: _Cell) -> str:
    code = re.sub(r"\r\n?", "\n", "".join(cell.source)).replace("\0", " ").rstrip()
    return CELL_MARK.sub(r"\g<0> ", code)


def place_of(script: str, line: int) -> Place | None:
    lines = script.split("\n")[:line]
    for distance, text in enumerate(reversed(lines)):
        if mark := CELL_MARK.match(text):
            return Place(int(mark[1]), max(distance, 1))
    return None
