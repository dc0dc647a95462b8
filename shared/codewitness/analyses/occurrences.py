"""The lines that hold a text, also in templates, settings and other files that have no symbols."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.listing import first_rows
from codewitness.analyses.lookup import texts
from codewitness.analyses.query.form import Text
from codewitness.analyses.symbols import counted, listed
from codewitness.answer import Answer, Notice, Row
from codewitness.graph.vocabulary import CODE
from codewitness.source.documentation import is_named_for_secrets

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_MOST_CHARACTERS = 200
_NOT_ALL_STORED = Notice("by_text", "Documentation and the values in configuration files were not searched.")


class AboutText(Arguments, frozen=True):
    text: Annotated[Text, Meta(description="The text, to the letter. It is not found inside a longer word.")]


def occurrences(reader: SnapshotReader, asked: AboutText) -> Answer:
    only, found = Filter(reader, asked.only), sorted(texts.occurrences(reader, asked.text))
    holders = texts.holders(reader, found, CODE)
    found = [
        each
        for each in found
        if (only.keeps_symbol(holders[each]) if each in holders else not (asked.only or _is_withheld(each)))
    ]
    rows = [
        (holders[each].row() if each in holders else _file_row(each))
        | {"line": each.line, "text": each.text.strip()[:_MOST_CHARACTERS]}
        for each in found
    ]
    shown = first_rows(reader, rows)
    places = listed(f"{each.path}:{each.line}" for each in found)
    prose = f"`{asked.text}` is on {counted(len(rows), 'line')}: {places}."
    return Answer(
        outcome="answered",
        answer=prose if rows else f"No line holds `{asked.text}`.",
        rows=shown,
        total=len(rows),
        truncated=len(shown) < len(rows),
        complete=False,
        evidence=[reader.evidence(row["project"], row["path"], row["line"]) for row in shown],
        caveats=[*only.caveats, _NOT_ALL_STORED],
    )


def _is_withheld(found: texts.Occurrence) -> bool:
    """Of a line outside code. The last one of a reduced file is the indexer's own."""
    return is_named_for_secrets(found.path) or found.text.startswith("#addresses ")


def _file_row(found: texts.Occurrence) -> Row:
    names = {"name": posixpath.basename(found.path), "qualified_name": found.path, "kind": "file"}
    return {**names, "path": found.path, "start_line": found.line, "end_line": found.line, "project": found.project}


OCCURRENCES = Analysis(
    "occurrences",
    "The lines that hold a text, in code, templates and the names of settings.",
    AboutText,
    occurrences,
    lambda asked: f"Which lines hold the text `{asked.text}`?",
)
