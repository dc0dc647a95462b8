"""One snapshot's gaps: those that linking found, and the files that never reached it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from codewitness import languages
from codewitness.graph.attachments import decode_whole
from codewitness.graph.gaps import Gap
from codewitness.graph.model import UnresolvedCall
from codewitness.graph.unresolved import UnresolvedCalls
from codewitness.graph.vocabulary import LABELS, RELATIONSHIPS
from codewitness.languages import unread

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

CALLS = ("CALLS", "INSTANTIATES")
_USES = (*CALLS, "REFERENCES")
_SERVED = (
    "Route",
    "HANDLES",
    "Middleware",
    "RUNS_BEFORE",
    "Table",
    "MAPS_TO",
    "RELATES_TO",
    "Package",
    "DEPENDS_ON",
    "Service",
)
_HIDDEN_BY: dict[unread.Kind, tuple[str, ...]] = {
    "code": (),
    "component": tuple(fact for fact in (*LABELS, *RELATIONSHIPS) if fact not in _SERVED),
    "script": ("EnvVar", "READS_ENV"),
    "template": _USES,
    "configuration": _USES,
}
_REQUEST = re.compile(r"\bfetch\(|\baxios[.(]|\$\.(ajax|get|post)|XMLHttpRequest")
_NOT_THE_PROJECTS = ("vendored", "submodule", "another git repository", "not source")
"""Reasons to skip a file that hide none of the project's own code."""
_HIDE_A_FOLDER = ("unreadable", "too deep")
_FEW_NAMES = 50
"""Searching a file's text for so many names is quicker than listing all that it mentions."""


T = TypeVar("T")


def _kept(make: Callable[[ProjectGaps], T]) -> Callable[[ProjectGaps], T]:
    """Reads a part when it is first needed, and keeps it for later questions about the same snapshots."""
    return lambda gaps: gaps._reader.cached((make, gaps._project), lambda: make(gaps))


class ProjectGaps:
    def __init__(self, reader: SnapshotReader, project: str) -> None:
        self._reader, self._project = reader, project

    def everywhere(self) -> list[Gap]:
        """All but the unresolved calls, with no look at the names in unread files."""
        return [*self._found(), *self._skipped(), *self._unread().values()]

    def naming(self, names: Collection[str]) -> Iterator[tuple[Gap, Collection[str]]]:
        """Each gap that may touch some of these names, with them. One that spells a name is narrowed to its line."""
        calls, (exact, patterns) = self.calls(), self._by_name()
        for name in names:
            yield from ((as_gap(call), [name]) for call in calls.named(name))
            yield from ((gap.but(names=(name,), line=line, lines=()), [name]) for gap, line in exact.get(name, ()))
        for pattern, gaps in patterns.items():
            if fitting := {name for name in names if fnmatchcase(name, pattern)}:
                yield from ((gap, fitting) for gap in gaps)
        yield from self._unread_naming(names)

    def _unread_naming(self, names: Collection[str]) -> Iterator[tuple[Gap, Collection[str]]]:
        for path, text in self._unread_texts().items():
            if len(names) > _FEW_NAMES or any(name in text for name in names):
                lines = self._reader.cached(("mentions", self._project, path), partial(unread.mentions, path, text))
                for name in lines.keys() & names:
                    yield self._unread()[path].but(names=(name,), line=lines[name]), [name]

    @_kept
    def in_templates(self) -> list[Gap]:
        """The requests that the scripts of unread pages send."""
        pages = [path for path in self._unread() if (found := unread.unread_type(path)) and found.kind == "template"]
        reason = "a template sends a request"
        return [
            Gap("unread_link", path, text.count("\n", 0, request.start()) + 1, reason, ("REQUESTS",))
            for path, text in self._reader.texts(self._project, pages)
            if (request := _REQUEST.search(text))
        ]

    def in_file(self, path: str) -> list[Gap]:
        return self._by_path().get(path, [])

    @_kept
    def calls(self) -> UnresolvedCalls:
        encoded = self._reader.attachment(self._project, "unresolved")
        if len(self._reader.snapshots) == 1:
            return UnresolvedCalls(encoded)
        from codewitness.snapshot.links import library_calls

        return UnresolvedCalls(encoded, library_calls(self._reader, self._project))

    @_kept
    def _found(self) -> list[Gap]:
        stored = decode_whole(self._reader.attachment(self._project, "gaps"), list[Gap])
        if len(self._reader.snapshots) == 1:
            return stored
        from codewitness.snapshot.links import joined_gaps

        return joined_gaps(self._reader, self._project, stored)

    @_kept
    def _by_path(self) -> Mapping[str, list[Gap]]:
        grouped = defaultdict(list)
        for gap in self._found():
            grouped[gap.path].append(gap)
        return dict(grouped)

    @_kept
    def _by_name(self) -> tuple[Mapping[str, list[tuple[Gap, int]]], Mapping[str, list[Gap]]]:
        exact, patterns = defaultdict(list), defaultdict(list)
        for gap in (*self._found(), *self._skipped()):
            for name, line in zip(gap.names, gap.lines or [gap.line] * len(gap.names), strict=True):
                if "*" in name:
                    patterns[name].append(gap)
                else:
                    exact[name].append((gap, line))
        return dict(exact), dict(patterns)

    @_kept
    def _unread_texts(self) -> Mapping[str, str]:
        return dict(self._reader.texts(self._project, self._unread()))

    @_kept
    def _unread(self) -> Mapping[str, Gap]:
        types = {path: unread.unread_type(path) for path in self._reader.paths(self._project)}
        return {
            path: Gap("unread_file", path, 0, f"{found.kind} that is not parsed", _HIDDEN_BY[found.kind])
            for path, found in types.items()
            if found
        }

    @_kept
    def _skipped(self) -> list[Gap]:
        entries = self._reader.snapshot(self._project).summary.get("skipped", ())
        return [gap for entry in entries if (gap := _skipped_gap(entry["path"], entry["reason"]))]


def _skipped_gap(path: str, reason: str) -> Gap | None:
    gap = Gap("skipped_files", path, 0, reason)
    if reason.startswith(_NOT_THE_PROJECTS):
        return None
    if language := languages.language_of(path):
        # A bundle is built from source that is indexed, or is a library. It can still call a global function.
        return gap.but(language=language, hides=_USES if reason.startswith("minified") else ())
    if found := unread.unread_type(path):
        return gap.but(hides=_HIDDEN_BY[found.kind]) if found.kind in ("code", "component") else None
    if languages.is_manifest(path):
        return gap.but(hides=("Package", "DEPENDS_ON"))
    return gap if reason.startswith(_HIDE_A_FOLDER) else None


def as_gap(call: UnresolvedCall) -> Gap:
    language = languages.language_of(call.path)
    reason = "a call could not be resolved"
    return Gap(
        "unresolved_calls", call.path, call.line, reason, CALLS, (call.name,), language, call.caller, call.receiver
    )


def can_use(gap: Gap, language: str) -> bool:
    """Whether the code in a gap can use a symbol of that language."""
    if gap.language:
        return language in unread.family_of(gap.language)
    found = unread.unread_type(gap.path)
    return found is None or found.reaches is None or language in found.reaches
