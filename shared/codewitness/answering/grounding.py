"""Finds the citations in a model's prose, and the names in it that its sources do not hold."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from codewitness.answer import Evidence

_LINES = r"(?::L?|#L|`?,? \(?(?:at |on )?lines? )(?P<start>\d{1,9})(?:[-\u2013]L?(?P<end>\d{1,9}))?"
_ANY_PATH = r"[\w@./-]*\w\.[A-Za-z]\w*"
_TOKEN = re.compile(r"\w+(?:(?:[./]|::)\w+)*")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_CODE_SPAN = re.compile(r"`([^`\n]+)`|\*\*([\w.]+)\*\*|[\"\u201c]([\w.]+)[\"\u201d]|(\w+)\(\)")
_CODE_SHAPE = re.compile(r"[_./:]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]\d")
_ORDINARY = frozenset({"e.g", "i.e", "and/or", "javascript", "typescript"})


@dataclass(frozen=True)
class Citation:
    text: str
    path: str
    start_line: int
    end_line: int

    def names(self, path: str) -> bool:
        """Whether it gives this path, in full or by its last parts."""
        return f"/{path}".endswith("/" + self.path.removeprefix("./"))


def place(evidence: Evidence) -> str:
    """`path:line`, or `path:first-last`."""
    lines = dict.fromkeys(str(line) for line in (evidence.start_line, evidence.end_line) if line)
    return f"{evidence.path}:{'-'.join(lines)}" if lines else str(evidence.path)


def citations(prose: str, known_paths: Collection[str]) -> list[Citation]:
    """Every `path:line` in the prose. Known paths are recognised whatever characters they hold."""
    unusual = sorted((path for path in set(known_paths) if not re.fullmatch(_ANY_PATH, path)), key=len, reverse=True)
    paths = "|".join([*map(re.escape, unusual), _ANY_PATH])
    return [
        Citation(match[0], match["path"], int(match["start"]), int(match["end"] or match["start"]))
        for match in re.finditer(rf"(?<![\w@./-])(?P<path>{paths}){_LINES}", prose)
    ]


def unsupported_names(prose: str, source: str) -> list[str]:
    """What the prose marks or spells as code, and the source does not contain."""
    marked = [token for spans in _CODE_SPAN.findall(prose) for token in _TOKEN.findall("".join(spans))]
    shaped = [token for token in _TOKEN.findall(prose) if _CODE_SHAPE.search(token) and token.lower() not in _ORDINARY]
    return [
        name
        for name in dict.fromkeys(marked + shaped)
        if not _NUMBER.fullmatch(name) and not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", source)
    ]
