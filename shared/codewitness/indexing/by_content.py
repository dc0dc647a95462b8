"""Sets up a scan, adding the files that a name does not tell apart: scripts, and JSON that a tsconfig could extend."""

from __future__ import annotations

from collections.abc import Callable, Container

from codewitness import languages
from codewitness.indexing import sources
from codewitness.settings import Settings
from codewitness.source.scanning import Memory, Scanner
from codewitness.text import notebooks


def scanner_for(
    settings: Settings,
    known: Memory,
    stored: Container[str],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Scanner:
    return Scanner(settings, _is_worth_opening, known, stored, progress, stored_text, _wants_content)


def stored_text(path: str, text: str) -> str:
    """Of a notebook only the code is stored, and of a base config only its paths. The rest may be secret."""
    if languages.dialect_of(path) == "notebook":
        return notebooks.as_script(text)
    if languages.may_be_base_config(path):
        from codewitness.languages.typescript.configs import inheritable

        return inheritable(text)
    return sources.kept_text(path, text)


def _is_worth_opening(path: str) -> bool:
    return sources.is_wanted(path) or languages.may_be_script(path) or languages.may_be_base_config(path)


def _wants_content(path: str, content: bytes) -> bool:
    if sources.is_wanted(path):
        return True
    # Without its NULs, the ASCII in UTF-16 and UTF-32 reads as it does in UTF-8.
    plain = content.replace(b"\0", b"")
    if languages.may_be_base_config(path):
        return b'"compilerOptions"' in plain
    return languages.dialect_of(path, plain[:200].decode("ascii", "ignore")) is not None
