"""Extracts the facts of one file. No file can make this raise."""

from __future__ import annotations

import msgspec

from codewitness import languages
from codewitness.graph import facts
from codewitness.source.classify import has_generated_notice

TOO_DEEP = "not parsed: it is nested too deeply"


class Extracted(msgspec.Struct, array_like=True, gc=False):
    facts: bytes = b""
    is_generated: bool = False
    problem: str | None = None
    """Why the file is skipped."""


def extract_file(dialect: str, text: str, timeout: float) -> Extracted:
    try:
        found = languages.extract(dialect, text, timeout=timeout)
        return Extracted(facts.encode(found), has_generated_notice(text))
    except languages.Unparsable as error:
        return Extracted(problem=f"not parsed: {error}")
    except RecursionError:
        return Extracted(problem=TOO_DEEP)
    except Exception as error:
        return Extracted(problem=f"not parsed: the extractor failed with {error!r:.200}")
