"""A bare copy of a remote repository. It stores no URL or credential, and can be deleted at any time."""

from __future__ import annotations

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from codewitness.errors import SourceError
from codewitness.settings import Settings
from codewitness.source import urls
from codewitness.source.credentials import connected
from codewitness.source.git import Git, GitFailed
from codewitness.text.redaction import redact

Result = TypeVar("Result")

_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_PULL_REQUEST = re.compile(r"refs/(pull|merge-requests|pull-requests)/[0-9]+/(head|from)")
_INDEXED = "refs/codewitness/indexed"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
_SHA256_LENGTH = 64


class Target(NamedTuple):
    """What a project's ref names at the remote."""

    ref: str | None
    """None if the commit was named by its id, which may be abbreviated."""
    commit: str


class Mirror:
    def __init__(self, settings: Settings, project: str, url: str, credential: str | None) -> None:
        urls.check_url(url)
        self._url, typed = urls.split_credential(url)
        self._credential = credential or typed
        self._settings = settings
        self._parent = _folder_of(settings, project)
        self._folder = self._parent / f"{_short_hash(self._url)}.git"
        self._git = Git(self._folder, settings.git_timeout, environment={"GIT_DIR": str(self._folder)})

    def locate(self, ref: str | None) -> Target | None:
        """Ask the remote what a branch or tag, or else its default branch, points at. None if it is empty."""
        if ref is not None:
            urls.check_ref(ref)
        names = ["HEAD"] if ref in (None, "HEAD") else [f"refs/heads/{ref}", f"refs/tags/{ref}", str(ref)]
        listed = self._list(*names, *(name + "^{}" for name in names))
        for name in names:
            if name in listed:
                return Target(name, listed.get(name + "^{}", listed[name]))
        if ref and _COMMIT.fullmatch(ref):
            return Target(None, ref.lower())
        branches = [name.removeprefix("refs/heads/") for name in self._list("refs/heads/*")]
        if ref is None and len(branches) < 2:
            return self.locate(branches[0]) if branches else None
        missing = f"branch or tag named {ref}" if ref else "default branch"
        advice = f"Name one of its branches as the ref: {', '.join(branches[:10])}." if branches else "It is empty."
        raise SourceError(f"{redact(self._url)} has no {missing}. {advice}")

    def read(self, target: Target, reader: Callable[[Git, str], Result]) -> Result:
        """Fetch one commit and hand it to `reader`."""
        return self._with_repair(target, lambda: reader(self._git, self._fetch_target(target)))

    def read_history(self, target: Target, revision: str, reader: Callable[[Git], Result]) -> Result:
        """Hand `reader` every branch and tag, and `revision` if it is a pull request's ref. HEAD means `target`."""

        def attempt() -> Result:
            self._fetch_everything()
            if _PULL_REQUEST.fullmatch(revision) and self._list(revision):
                self._fetch([], f"+{revision}:{revision}")
            self._git.run("update-ref", "--no-deref", "HEAD", self._fetch_target(target))
            return reader(self._git)

        return self._with_repair(target, attempt)

    def _with_repair(self, target: Target, attempt: Callable[[], Result]) -> Result:
        """A mirror that fails is made again, once: a killed fetch or a full disk may have damaged it."""
        with _locked(self._parent, self._settings):
            try:
                if self._folder.exists():
                    try:
                        return attempt()
                    except GitFailed:
                        pass
                self._create(target)
                return attempt()
            except GitFailed as error:
                raise self._cannot_read(error) from None

    def _create(self, target: Target) -> None:
        shutil.rmtree(self._parent, ignore_errors=True)
        self._folder.mkdir(parents=True, exist_ok=True)
        object_format = "sha256" if len(target.commit) == _SHA256_LENGTH else "sha1"
        self._git.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")

    def _fetch_target(self, target: Target) -> str:
        if self._git.commit_of(_INDEXED) == target.commit:
            return target.commit
        refspec = f"+{target.ref or target.commit}:{_INDEXED}"
        is_whole = not (self._folder / "shallow").exists() and (self._folder / "packed-refs").exists()
        try:
            self._fetch([] if is_whole else ["--depth=1"], refspec)
        except GitFailed:
            # Some servers offer no shallow fetch, and none takes an abbreviated id.
            self._fetch_everything()
            if target.ref:
                self._fetch([], refspec)
        commit = self._git.commit_of(_INDEXED if target.ref else target.commit)
        if commit is None:
            raise SourceError(f"{redact(self._url)} has no commit {target.ref or target.commit}.")
        return commit

    def _fetch_everything(self) -> None:
        options = ["--prune", "--update-head-ok", *(["--unshallow"] if (self._folder / "shallow").exists() else [])]
        self._fetch(options, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        self._git.run("pack-refs", "--all")

    def _fetch(self, options: list[str], *refspecs: str) -> None:
        with connected(self._git, self._url, self._credential, self._known_hosts) as git:
            git.run(*_FETCH, *options, "--", self._url, *refspecs)

    def _list(self, *patterns: str) -> dict[str, str]:
        self._parent.parent.mkdir(parents=True, exist_ok=True)
        # With GIT_DIR set, no repository around the data folder lends its config.
        outside = Git(self._parent.parent, self._git.timeout, environment={"GIT_DIR": str(self._parent / "none")})
        try:
            with connected(outside, self._url, self._credential, self._known_hosts) as git:
                output = git.run("ls-remote", "--", self._url, *patterns)
        except GitFailed as error:
            raise self._cannot_read(error) from None
        pairs = (line.decode("utf-8", "replace").partition("\t") for line in output.splitlines())
        return {name: commit for commit, _, name in pairs}

    @property
    def _known_hosts(self) -> Path:
        return self._settings.home / "known_hosts"

    def _cannot_read(self, error: GitFailed) -> SourceError:
        cause, advice = str(error), "Check the URL, and that this machine can reach it."
        if re.search(
            r"could not read (Username|Password)|Authentication failed|error: 40[13]|Permission denied", cause
        ):
            has_secret = self._credential and not self._credential.endswith(":")
            cause = "the host refused the credential" if has_secret else "the host asks for a credential"
            advice = "Check the URL, and give the project a token or deploy key that may read it."
        elif re.search(r"error: 30\d", cause):
            advice = "Redirects are not followed: give the repository's current URL, ending in .git."
        return SourceError(f"{redact(self._url)} cannot be read: {cause}. {advice}")


def delete_mirror(settings: Settings, project: str) -> None:
    folder = _folder_of(settings, project)
    if folder.exists():
        with _locked(folder, settings):
            shutil.rmtree(folder, ignore_errors=True)


def _folder_of(settings: Settings, project: str) -> Path:
    return settings.home / "mirrors" / _short_hash(project)


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@contextmanager
def _locked(folder: Path, settings: Settings) -> Iterator[None]:
    import filelock

    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder.with_suffix(".lock"), timeout=settings.git_timeout):
            yield
    except filelock.Timeout:
        raise SourceError(
            f"Another job has held this project's git mirror for {settings.git_timeout:g} s. Try again later."
        ) from None
