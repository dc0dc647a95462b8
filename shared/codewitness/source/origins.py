"""Where a project's files come from: a local folder or a git URL."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from codewitness.errors import InvalidInput, NotFound, SourceError
from codewitness.settings import Settings
from codewitness.source import urls
from codewitness.source.checkout import is_bare_repository
from codewitness.source.git import Git, GitFailed
from codewitness.source.mirror import Mirror, Target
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
        _check_revision(revision)
        commit = self._git.commit_of(revision) or self._git.commit_of(f"origin/{revision}")
        if commit and (not own_history or _is_ancestor(self._git, commit, self._ref or "HEAD")):
            return scanner.scan_commit(self._git, commit)
        try:
            self._git.run("rev-parse", "--git-dir")
        except GitFailed as error:
            raise SourceError(f"The revision {revision} of {self._folder} cannot be read: {error}.") from None
        raise NotFound(f"{self._folder} has no branch, tag or commit named {revision}.")


class Remote:
    def __init__(self, mirror: Mirror, ref: str | None) -> None:
        self._mirror = mirror
        self._target: Target | None = mirror.locate(ref)

    def peek(self) -> str | None:
        return self._target.commit if self._target else None

    def scan(self, scanner: Scanner) -> Scan:
        return self._mirror.read(self._target, scanner.scan_commit) if self._target else Scan(content_name({}))

    def scan_revision(self, scanner: Scanner, revision: str, *, own_history: bool = False) -> Scan:
        _check_revision(revision)

        def read(git: Git, commit: str) -> Scan | None:
            return scanner.scan_commit(git, commit) if not own_history or _is_ancestor(git, commit, "HEAD") else None

        if self._target and (scan := self._mirror.read_history(self._target, revision, read)):
            return scan
        raise NotFound(f"The repository has no branch, tag or commit named {revision}.")


def _is_ancestor(git: Git, commit: str, revision: str) -> bool:
    tip = git.commit_of(revision)
    return tip is not None and not git.run("rev-list", "--max-count=1", commit, f"^{tip}").strip()


def _check_revision(revision: str) -> None:
    if not (0 < len(revision) <= urls.MAX_REF_LENGTH and revision.isprintable()) or revision.startswith("-"):
        raise InvalidInput(f"{revision[:80]!r} is not a git revision. Give one such as main, v1.2 or HEAD~3.")
