"""The agent's tools for the stored files: list, grep and read. They remember which lines they showed."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, NamedTuple

import msgspec

from codewitness import languages
from codewitness.answering.tool_output import OUTPUT_LENGTH, fitting, shortened
from codewitness.errors import InvalidInput, NotFound
from codewitness.indexing.sources import is_reduced
from codewitness.source.classify import as_shown
from codewitness.source.documentation import is_documentation, is_named_for_secrets

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_REDUCED = "Only the names and addresses in this file are stored, so its other settings cannot be seen."
_FILES_LISTED = 150

Line = Annotated[int, msgspec.Meta(ge=1)]


class Read(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    start_line: Line | None = None
    end_line: Line | None = None
    project: str | None = None


class Listing(msgspec.Struct, forbid_unknown_fields=True):
    folder: str | None = None


class Grep(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=500)]
    folder: str | None = None


class _Match(NamedTuple):
    project: str
    path: str
    line: int
    text: str


class FileTools:
    def __init__(self, reader: SnapshotReader) -> None:
        self._reader = reader
        self._projects = [snapshot.project for snapshot in reader.snapshots]
        self.shown: dict[tuple[str, str], set[int]] = defaultdict(set)
        """The numbers of the lines, by project and path."""

    def read(self, request: Read) -> str:
        path = _normalised(request.path)
        project = self._project_of(path, request.project)
        lines = self._reader.read_file(project, path).removesuffix("\n").split("\n")
        first = request.start_line or 1
        wanted = lines[first - 1 : request.end_line]
        if not wanted:
            raise InvalidInput(f"There are no such lines. {path} has {len(lines)}.")
        shown = fitting([f"{number}: {shortened(line)}" for number, line in enumerate(wanted, first)], OUTPUT_LENGTH)
        self.shown[project, path].update(range(first, first + len(shown)))
        heading = f"{path}, lines {first}-{first + len(shown) - 1} of {len(lines)}"
        return "\n".join([f"{heading}. {_REDUCED}" if is_reduced(path) else heading, *shown])

    def list_files(self, request: Listing) -> str:
        """Every file under the folder or, if they are many, its own files and a count for each folder in it."""
        prefix = _prefix(request.folder)
        entries: Counter[str] = Counter()
        paths = [(project, path) for project in self._projects for path in self._paths(project, prefix)]
        for project, path in paths:
            name, slash, _ = path.removeprefix(prefix).partition("/")
            entries[self._titled(project, prefix + name + slash if len(paths) > _FILES_LISTED else path)] += 1
        lines = [f"{name} ({count} files)" if name.endswith("/") else name for name, count in sorted(entries.items())]
        shown = fitting(lines, OUTPUT_LENGTH)
        rest = [f"And {len(lines) - len(shown)} more."] if len(shown) < len(lines) else []
        return "\n".join([f"Indexed files: {len(paths)}", *shown, *rest])

    def grep(self, request: Grep) -> str:
        # Plain text only: a model's regular expression could run for hours.
        wanted = [part.lower() for part in request.text.split("|") if part]
        matches = sorted(
            (match for project in self._projects for match in self._matches(project, _prefix(request.folder), wanted)),
            key=lambda match: (is_documentation(match.path), match),
        )
        lines = [f"{self._titled(each.project, each.path)}:{each.line}: {each.text}" for each in matches]
        shown = fitting(lines, OUTPUT_LENGTH)
        for match in matches[: len(shown)]:
            self.shown[match.project, match.path].add(match.line)
        advice = f", of which {len(shown)} are shown. Narrow the search" if len(shown) < len(lines) else ""
        return "\n".join([f"Matching lines: {len(lines)}{advice}.", *shown])

    def _matches(self, project: str, prefix: str, wanted: list[str]) -> Iterator[_Match]:
        for path, text in self._reader.texts(project, self._paths(project, prefix)):
            if _holds_any(text, wanted):
                for number, line in enumerate(as_shown(path, text).split("\n"), 1):
                    if _holds_any(line, wanted):
                        yield _Match(project, path, number, shortened(line.strip()))

    def _paths(self, project: str, prefix: str) -> set[str]:
        stored = self._reader.stored_paths(project)
        return {path for path in stored if f"{path}/".startswith(prefix) and _may_be_shown(path)}

    def _project_of(self, path: str, named: str | None) -> str:
        projects = [self._reader.snapshot(named).project] if named else self._projects
        holders = [project for project in projects if path in self._reader.stored_paths(project)]
        if not holders or not _may_be_shown(path):
            raise NotFound(f"{path[:200]!r} is not an indexed file. Give a path as another tool returned it.")
        if len(holders) > 1:
            raise InvalidInput(f"{path} is in several projects: {', '.join(holders)}. Give `project`.")
        return holders[0]

    def _titled(self, project: str, path: str) -> str:
        return f"[{project}] {path}" if len(self._projects) > 1 else path


def _may_be_shown(path: str) -> bool:
    """A program's `passwords.py` is code about secrets. A `passwords.yml` or `secrets.sh` holds them."""
    return languages.dialect_of(path) is not None or not is_named_for_secrets(path)


def _holds_any(text: str, wanted: list[str]) -> bool:
    lowered = text.lower()
    return any(part in lowered for part in wanted)


def _normalised(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _prefix(folder: str | None) -> str:
    path = _normalised(folder or ".").strip("/")
    return "" if path in ("", ".") else f"{path}/"
