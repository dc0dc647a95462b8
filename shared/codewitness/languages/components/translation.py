"""Writes a component as a script in which every piece of code stays on its line."""

from __future__ import annotations

import re

SEES_SCRIPT = "$script"
SEES_INSTANCE = "$instance"
"""The template becomes an arrow function, whose one parameter has either name. It says what the template can see."""
UNREADABLE = "(,);"
"""Stands for a block in a language that is not read. As a syntax error, it makes the block's names a gap."""

_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())  # noqa: SIM905
_PATH = re.compile(r"[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*")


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
        self.open_names: list[str] = []
        """The elements and blocks around the place that is being written, the outermost first."""
        self._closers: list[str] = []

    def raw_text(self, start: int, tag: str) -> str:
        """The content of an element that holds no markup."""
        end = self.text.find(f"</{tag}", start)
        return self.text[start:] if end < 0 else self.text[start:end]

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
        self.open_names.append(name)
        self._closers.append(closer)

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
        if name not in self.open_names:
            return
        while True:
            self.write(position, self._closers.pop())
            if self.open_names.pop() == name:
                break

    def result(self) -> bytes:
        return "".join([*self._pieces, *reversed(self._closers)]).encode()
