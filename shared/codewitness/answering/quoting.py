"""Sets an agent's prose beside the lines that it cites. Every line that is shown comes from the snapshot."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from codewitness.answer import Evidence
from codewitness.answering.grounding import place
from codewitness.answering.tool_output import shortened
from codewitness.errors import NotFound
from codewitness.indexing.sources import is_reduced
from codewitness.text.formatting import one_line

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_LINES_QUOTED = 12
_QUOTATION = re.compile(
    r"^[ \t]*(?P<mark>```|~~~)[^\n]*\n(?P<fenced>.*?)(?:^[ \t]*(?P=mark)[`~]*|\Z)|^[ \t]*>(?P<quoted>[^\n]*)",
    re.MULTILINE | re.DOTALL,
)
_LINE_NUMBER = re.compile(r"^\s*\d+[:|] ?")
_CLAIM_END = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*]|\d+[.)]) )")
_ELLIPSES = ("...", "…")


def without_quotations(prose: str) -> str:
    return _QUOTATION.sub("", prose)


def misquoted(reader: SnapshotReader, prose: str, evidence: Sequence[Evidence]) -> list[str]:
    """The lines that the model set as quotations, and that are none of the lines that it cites."""
    cited = {" ".join(line.split()) for item in evidence for line in _lines(reader, item)}
    wrong = []
    for quotation in _QUOTATION.finditer(prose):
        for line in (quotation["fenced"] or quotation["quoted"] or "").split("\n"):
            tidy = " ".join(line.split())
            if tidy not in ("", *_ELLIPSES) and cited.isdisjoint((tidy, _LINE_NUMBER.sub("", tidy))):
                wrong.append(tidy)
    return wrong


def with_quotations(reader: SnapshotReader, prose: str, cited: Mapping[str, Sequence[Evidence]]) -> str:
    """Each paragraph or list item, marked as the model's, above its lines. `cited` goes by each citation's text."""
    parts = []
    for claim in filter(None, map(str.strip, _CLAIM_END.split(without_quotations(prose)))):
        own = [text for text in cited if re.search(rf"(?<![\w@./-]){re.escape(text)}(?![-\u2013]?L?\d)", claim)]
        mark = "The model says" if own else "The model says, citing nothing"
        evidence = dict.fromkeys(item for text in own for item in cited[text])
        quotations = (line for item in evidence for line in _quotation(reader, item))
        parts.append("\n".join([f"{mark}: {' '.join(claim.split())}", *quotations]))
    return "\n\n".join(parts)


def _quotation(reader: SnapshotReader, item: Evidence) -> Iterator[str]:
    lines = _lines(reader, item)
    title = one_line(place(item))
    if not lines:
        yield f"> {title}, at {item.commit[:12]}"
        return
    yield f"> {title}, reduced to its names and addresses" if is_reduced(str(item.path)) else f"> {title}"
    for number, line in enumerate(lines[:_LINES_QUOTED], item.start_line or 1):
        yield f"> {number}| {one_line(shortened(line.expandtabs(4)))}".rstrip()
    if len(lines) > _LINES_QUOTED:
        yield "> …"


def _lines(reader: SnapshotReader, item: Evidence) -> list[str]:
    """Empty for removed code, which is cited at an earlier commit."""
    if item.commit != reader.snapshot(item.project).commit:
        return []
    try:
        return reader.read_file(item.project, str(item.path)).split("\n")[(item.start_line or 1) - 1 : item.end_line]
    except NotFound:
        return []
