"""Where a project's files come from: a local folder or a git URL."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from codewitness.errors import NotFound, SourceError
from codewitness.settings import Settings
from codewitness.source import urls
from codewitness.source.checkout import is_bare_repository
from codewitness.source.comparing import Comparison, History, Span, check_revision, compare
from codewitness.source.git import Git
from codewitness.source.mirror import Mirror, Result, Target
from codewitness.source.scanning import Scan, Scanner, content_name
from codewitness.source.trees import printable


class Origin(Protocol):
    def peek(self) -> str | None:
        """The commit that `scan` would read, perhaps abbreviated, if that can be told without reading it."""

    def scan(self, scanner: Scanner) -> Scan:
        """The files that the project follows."""

    def scan_revision(self, scanner: Scanner, revision: str, *, own_history: bool = False) -> Scan:
        """The files at any git revision, such as `v1.2` or `HEAD~3`.

        With `own_history`, a revision that is no ancestor of the followed ref is taken not to exist.
        """

    def compare(self, span: Span, wants_text: Callable[[str], bool], *, own_history: bool = False) -> Comparison:
        """The commits that a span names, and the files that differ between them."""


def open_origin(
    settings: Settings, project: str, source: str, ref: str | None, credential: Callable[[], str | None]
) -> Origin:
    if ref is not None:
        urls.check_ref(ref)
    if urls.is_git_url(source):
        return Remote(Mirror(settings, project, source, credential()), ref)
    folder = Path(os.path.realpath(source))
    if not os.path.isdir(folder):
        problem = "is not a folder" if os.path.exists(folder) else "does not exist"
        raise SourceError(f"{printable(source)} {problem}. Give a folder or a git URL.")
    return Local(folder, ref, settings.git_timeout)


class Local:
    """A folder as it is on disk or, given a ref, one revision of it."""

    def __init__(self, folder: Path, ref: str | None, timeout: float) -> None:
        self._folder = folder
        self._git = Git(folder, timeout)
        self._ref = ref or ("HEAD" if is_bare_repository(folder) else None)

    def peek(self) -> str | None:
        return self._git.commit_of(self._ref) if self._ref else None

    def scan(self, scanner: Scanner) -> Scan:
        if self._ref is None:
            return scanner.scan_folder(self._folder)
        try:
            return self.scan_revision(scanner, self._ref)
        except NotFound as error:
            if self._ref == "HEAD" and not self._git.run("for-each-ref", "--count=1"):
                return Scan(content_name({}))
            raise SourceError(str(error)) from None

    def scan_revision(self, scanner: Scanner, revision: str, *, own_history: bool = False) -> Scan:
        return scanner.scan_commit(self._git, self._history(own_history).commit(revision))

    def compare(self, span: Span, wants_text: Callable[[str], bool], *, own_history: bool = False) -> Comparison:
        span = span._replace(with_edits=span.with_edits and self._ref is None)
        if span.base is None and is_bare_repository(self._folder):
            span = span._replace(base="HEAD")
        return compare(self._history(own_history), span, wants_text)

    def _history(self, own_only: bool) -> History:
        return History(self._git, self._ref or "HEAD", own_only)


class Remote:
    def __init__(self, mirror: Mirror, ref: str | None) -> None:
        self._mirror = mirror
        self._target: Target | None = mirror.locate(ref)

    def peek(self) -> str | None:
        return self._target.commit if self._target else None

    def scan(self, scanner: Scanner) -> Scan:
        return self._mirror.read(self._target, scanner.scan_commit) if self._target else Scan(content_name({}))

    def scan_revision(self, scanner: Scanner, revision: str, *, own_history: bool = False) -> Scan:
        return self._read_history(
            revision, own_history, lambda history: scanner.scan_commit(history.git, history.commit(revision))
        )

    def compare(self, span: Span, wants_text: Callable[[str], bool], *, own_history: bool = False) -> Comparison:
        if span.base is None and (default := self._mirror.locate(None)):
            span = span._replace(base=default.commit)
        span = span._replace(with_edits=False)
        return self._read_history(span.head, own_history, lambda history: compare(history, span, wants_text))

    def _read_history(self, revision: str, own_only: bool, reader: Callable[[History], Result]) -> Result:
        check_revision(revision)
        if self._target is None:
            raise NotFound(f"The repository is empty, so it has no revision named {revision}.")
        history_in = partial(History, own_only=own_only, is_mirror=True)
        return self._mirror.read_history(self._target, revision, lambda git: reader(history_in(git)))
