"""The ways to write a name, taken apart."""

from __future__ import annotations

import re
from typing import NamedTuple

OUTSIDE = "external:"

_EXTENSION = (
    r"\.(?:pyi?|ipynb|[cm]?[jt]sx?|vue|svelte|go|java|rs|kts?|scala|cs|php|rb|lua|dart|swift|sh|[ch](?:pp|xx)?|cc|hh)"
)
_FILE = re.compile(rf"(?P<file>.+?{_EXTENSION})(?:(?::+|#)L?(?P<line>\d{{1,9}})(?::\d+)?|(?::+|#)(?P<name>.+))?")
_SEPARATORS = re.compile(r"::|->|[./\\:$]|(?<=\w)#")
_RECEIVERS = ("self", "this", "cls", "crate", "prototype")


class Spelling(NamedTuple):
    text: str
    """Without quotes, arguments, project or the mark of an external."""
    parts: tuple[str, ...]
    """The name last, after whatever qualifies it. Empty where only a file and a line are given."""
    file: str | None = None
    """The file before a colon, or the whole text if that looks like a file."""
    line: int | None = None
    project: str | None = None
    is_outside: bool = False
    is_rooted: bool = False
    """Whether it began with `./`."""

    @property
    def is_in_file(self) -> bool:
        return self.file is not None and self.file != self.text


def read_spelling(written: str) -> Spelling:
    """Take apart `a.b`, `a::b`, `A#b`, `(*A).b`, `b(x)`, `path:b`, `path:line`, `external:b` and `b@project`."""
    text = written.strip().strip("`'\"").replace("\\", "/").removeprefix("new ")
    is_rooted, text = text.startswith("./"), text.removeprefix("./")
    project = None
    if found := re.fullmatch(r"(.*[^/])@([\w.-]+)", text):
        text, project = found.groups()
    is_outside = text.startswith(OUTSIDE) and not text.startswith(OUTSIDE + ":")
    text = text.removeprefix(OUTSIDE) if is_outside else text
    file = _FILE.fullmatch(text)
    if file and (file["line"] or file["name"]):
        line = int(file["line"]) if file["line"] else None
        return Spelling(text, _name_parts(_bare(file["name"] or "")), file["file"], line, project)
    text = text if file else _bare(text)
    return Spelling(text, _name_parts(text), text if file else None, None, project, is_outside, is_rooted)


def segments(qualified_name: str) -> tuple[str, ...]:
    return tuple(part for part in _SEPARATORS.split(qualified_name) if part)


def _bare(text: str) -> str:
    text = re.sub(r"\(\*?(\w+)\)(?=\.)", r"\1", text)
    return re.sub(r"(?<!/)\([^()]*\)|(?<=\w)<[^<>]*>", "", text).lstrip("*&")


def _name_parts(text: str) -> tuple[str, ...]:
    if re.fullmatch(r"[\w$]+", text):
        return (text,)
    parts = segments(text)
    return (*(part for part in parts[:-1] if part not in _RECEIVERS), *parts[-1:])
