"""Writes a component as a script in which every piece of code stays on its line."""

from __future__ import annotations

import re
from typing import NamedTuple

SEES_SCRIPT = "$script"
SEES_INSTANCE = "$instance"
"""The template becomes an arrow function, whose one parameter has either name. It says what the template can see."""
UNREADABLE = "(,);"
"""Stands for a block in a language that is not read. As a syntax error, it makes the block's names a gap."""

_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())  # noqa: SIM905
_PATH = re.compile(r"[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*")


class _Open(NamedTuple):
    name: str
    closer: str


def is_path(code: str) -> bool:
    """Whether an expression is a name, perhaps with dots."""
    return _PATH.fullmatch(code.strip()) is not None


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("-"))


class Translation:
    """Code must be written in the order of the component's text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces: list[str] = []
        self._position = 0
        self._lines_owed = 0
        self._open: list[_Open] = []

    def write(self, position: int, code: str) -> None:
        """Puts code on the line that holds a position of the text."""
        if position > self._position:
            self._lines_owed += self.text.count("\n", self._position, position)
            self._position = position
        padding = "\n" * max(self._lines_owed, 0)
        self._pieces += [padding, code]
        self._lines_owed -= len(padding) + code.count("\n")

    def expression(self, position: int, code: str) -> None:
        if code.strip():
            self.write(position, f"({code});")

    def script(self, position: int, code: str) -> None:
        """A script's last line may be a comment, which would swallow what follows it on that line."""
        last_line = code.rpartition("\n")[2]
        self.write(position, code + ("\n;" if "//" in last_line else ";"))

    def open(self, position: int, name: str, opener: str = "", closer: str = "") -> None:
        self.write(position, opener)
        self._open.append(_Open(name, closer))

    def open_scope(self, position: int, name: str) -> None:
        """A `var` anywhere within is known throughout, as a loop's variable is to the attributes before it."""
        self.open(position, name, "() => {", "};")

    def open_element(self, position: int, name: str, *, has_scope: bool) -> None:
        if has_scope:
            self.open_scope(position, name)
        else:
            self.open(position, name)

    def end_tag(self, position: int, name: str, *, closes_itself: bool) -> None:
        """Marks the end of a start tag."""
        if closes_itself or name in _VOID:
            self.close(position, name)

    def close(self, position: int, name: str) -> None:
        """Also closes what was left open within, since HTML lets some end tags be left out."""
        if name in self.open_names():
            while (innermost := self._open.pop()).name != name:
                self.write(position, innermost.closer)
            self.write(position, innermost.closer)

    def open_names(self) -> list[str]:
        return [each.name for each in self._open]

    def result(self) -> bytes:
        closers = [each.closer for each in reversed(self._open)]
        return "".join([*self._pieces, *closers]).encode()
