"""Which commits a comparison is between, and every file that differs, whether or not it is indexed.

Files on disk that were touched are hashed here, because `git diff` and `git status` would run the repository's filters.
"""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from codewitness.errors import InvalidInput, NotFound, SourceError
from codewitness.source.git import Git, GitFailed
from codewitness.source.trees import GIT_MODES, Kind, from_bytes, printable, read_regular_file, to_bytes
from codewitness.source.urls import MAX_REF_LENGTH
from codewitness.text.decoding import decode

OUTSIDE = ".."
"""Stands for whatever changed in the repository outside the project's folder, which its readers may not be shown."""

_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_MAX_HASHED_BYTES = 200_000_000
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%b\nsize %d\n"
_SHA256_LENGTH = 64
_INDEX_ENTRY = re.compile(
    rb"(?P<tag>\S) (?P<mode>\d+) (?P<blob>\w+) \d\t(?P<path>[^\0]+)\0"
    rb"(?:  ctime: (?P<ctime>\S+)\n  mtime: (?P<mtime>\S+)\n.*\n.*\n  size: (?P<size>\d+).*\n)?"
)
"""Git does not promise the form of the second part. Where it is missing, the file is hashed."""
_SHALLOW = (
    "This is a shallow clone. Fetch its history with "
    "`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, "
    "or clone with `fetch-depth: 0` in GitHub Actions and `GIT_DEPTH: 0` in GitLab CI."
)


class Span(NamedTuple):
    """What to compare."""

    base: str | None
    """None for the default branch."""
    head: str
    from_merge_base: bool = False
    with_edits: bool = False
    """Whether the working tree, if there is one, takes the place of `head`."""


class ChangedFile(NamedTuple):
    change: str
    """`added`, `removed` or `altered`."""
    old_text: str | None = None
    new_text: str | None = None
    """Only where they were asked for and are text. They are as written, credentials and all."""


class Comparison(NamedTuple):
    base: str
    base_tip: str
    """The commit that the span's base named. It is past `base` if that branch has moved on."""
    head: str | None
    """None for the working tree."""
    files: dict[str, ChangedFile] | None
    """By path. None where git's history is not at hand."""


@dataclass(frozen=True)
class History:
    """A repository's commits, as one project and one caller may see them."""

    git: Git
    followed: str = "HEAD"
    own_only: bool = False
    """Whether a commit that is no ancestor of `followed` is taken not to exist."""
    is_mirror: bool = False
    """A mirror has the remote's branches as its own."""

    def find(self, revision: str) -> str | None:
        check_revision(revision)
        otherwise = revision.removeprefix("origin/") if self.is_mirror else f"origin/{revision}"
        commit = self.git.commit_of(revision) or self.git.commit_of(otherwise)
        return commit if commit and (not self.own_only or self._is_own(commit)) else None

    def commit(self, revision: str) -> str:
        if commit := self.find(revision):
            return commit
        advice = f" {_SHALLOW}" if self._is_shallow(revision) else ""
        raise NotFound(f"The repository has no branch, tag or commit named {revision}.{advice}")

    def default_branch(self) -> str:
        if commit := next(filter(None, map(self.find, _DEFAULT_BRANCHES)), None):
            return commit
        advice = _SHALLOW if self._is_shallow("HEAD") else "Name the base, as in `--base develop`."
        raise NotFound(f"The default branch is not known: there is no origin/HEAD, main or master. {advice}")

    def merge_base(self, one: str, other: str) -> str:
        try:
            return self.git.run("merge-base", one, other).decode().strip()
        except GitFailed:
            advice = _SHALLOW if self._is_shallow(other) else "Their histories are unrelated."
            raise SourceError(f"{one[:12]} and {other[:12]} have no merge base here. {advice}") from None

    def _is_own(self, commit: str) -> bool:
        tip = self.git.commit_of(self.followed)
        return tip is not None and not self.git.run("rev-list", "--max-count=1", commit, f"^{tip}").strip()

    def _is_shallow(self, sought: str) -> bool:
        try:
            return self.git.run("rev-parse", "--is-shallow-repository").strip() == b"true"
        except GitFailed as error:
            folder = printable(str(self.git.folder))
            raise SourceError(f"The revision {sought} of {folder} cannot be read: {error}.") from None


def check_revision(revision: str) -> None:
    if not (0 < len(revision) <= MAX_REF_LENGTH and revision.isprintable()) or revision.startswith("-"):
        raise InvalidInput(f"{revision[:80]!r} is not a git revision. Give one such as main, v1.2 or HEAD~3.")


def compare(history: History, span: Span, wants_text: Callable[[str], bool]) -> Comparison:
    """With `span.with_edits`, git's folder must be a working tree."""
    tip = history.commit(span.base) if span.base else history.default_branch()
    head = history.commit("HEAD" if span.with_edits else span.head)
    base = history.merge_base(tip, head) if span.from_merge_base else tip
    git, prefix = _at_top(history.git)
    old = _blobs_at(git, base)
    new = _blobs_on_disk(git, old) if span.with_edits else _blobs_at(git, head)
    files = {}
    for path in sorted(old.keys() | new.keys()):
        if old.get(path) == new.get(path):
            continue
        if not path.startswith(prefix):
            files[OUTSIDE] = ChangedFile("altered")
            continue
        changed = ChangedFile("added" if path not in old else "removed" if path not in new else "altered")
        if wants_text(path) and path in old:
            changed = changed._replace(old_text=_blob_text(git, old[path]))
        if wants_text(path) and path in new:
            text = _disk_text(git.folder, path) if span.with_edits else _blob_text(git, new[path])
            changed = changed._replace(new_text=text)
        files[printable(path.removeprefix(prefix))] = changed
    return Comparison(base, tip, None if span.with_edits else head, files)


def _at_top(git: Git) -> tuple[Git, str]:
    """Git at the top of the repository, and the place of its own folder there."""
    prefix = from_bytes(git.run("rev-parse", "--show-prefix")[:-1])
    return (replace(git, folder=git.folder.parents[prefix.count("/") - 1]) if prefix else git), prefix


def _blobs_at(git: Git, commit: str) -> dict[str, str]:
    entries = (line.partition(b"\t") for line in git.run("ls-tree", "-r", "-z", commit).split(b"\0")[:-1])
    return {from_bytes(path): details.split()[2].decode() for details, _, path in entries}


def _blobs_on_disk(git: Git, base: dict[str, str]) -> dict[str, str]:
    """The id of each file that is tracked or could be. One that the base lacks needs none."""
    untracked = git.run("ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1]
    # An empty one is most likely where the shell is about to put this command's output.
    blobs = {path.removesuffix("/"): "" for path in map(from_bytes, untracked) if not _is_empty(git.folder / path)}
    index = _status(git.folder, from_bytes(git.run("rev-parse", "--git-path", "index")[:-1]))
    for entry in _INDEX_ENTRY.finditer(git.run("ls-files", "-z", "--stage", "-t", "--debug")):
        path, staged = from_bytes(entry["path"]), entry["blob"].decode()
        status = _status(git.folder, path)
        is_left_out_by_sparse_checkout = entry["tag"] == b"S" and status is None
        if is_left_out_by_sparse_checkout:
            blobs[path] = staged
        elif GIT_MODES.get(entry["mode"]) is Kind.SUBMODULE:
            blobs[path] = _submodule_commit(git, path) or staged
        elif status:
            blobs[path] = staged if index and _is_as_staged(entry, status, index) else ""
    for path in blobs.keys() & base.keys():
        if not blobs[path] and base[path] in _possible_ids(git.folder, path, len(base[path])):
            blobs[path] = base[path]
    return blobs


def _status(folder: Path, path: str) -> os.stat_result | None:
    try:
        return os.lstat(os.path.join(folder, path))
    except OSError:
        return None


def _is_as_staged(entry: re.Match[bytes], file: os.stat_result, index: os.stat_result) -> bool:
    """By git's own test. A file as new as the index may have been written twice in one tick of the clock."""
    times = (b"%d:%d" % divmod(each, 10**9) for each in (file.st_ctime_ns, file.st_mtime_ns))
    is_untouched = entry.group("ctime", "mtime", "size") == (*times, b"%d" % file.st_size)
    return is_untouched and file.st_mtime_ns < index.st_mtime_ns


def _is_empty(file: Path) -> bool:
    try:
        return file.is_file() and file.stat().st_size == 0
    except OSError:
        return False


def _submodule_commit(git: Git, path: str) -> str | None:
    return Git(git.folder / path, git.timeout).commit_of("HEAD") if (git.folder / path / ".git").exists() else None


def _possible_ids(folder: Path, path: str, length: int) -> Iterator[str]:
    """What git may store for a file: its bytes, those with its line ends converted, or a pointer of Git LFS."""
    algorithm = "sha256" if length == _SHA256_LENGTH else "sha1"

    def blob(data: bytes) -> str:
        return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()

    if (content := _content(folder, path)) is not None:
        yield blob(content)
        yield blob(content.replace(b"\r\n", b"\n"))
        yield blob(_LFS_POINTER % (hashlib.sha256(content).hexdigest().encode(), len(content)))


def _content(folder: Path, path: str) -> bytes | None:
    file = os.path.join(os.fsencode(folder), to_bytes(path))
    parent = os.path.dirname(file)
    try:
        if os.path.realpath(parent) != parent:
            return None
        return os.readlink(file) if os.path.islink(file) else read_regular_file(file, _MAX_HASHED_BYTES)
    except OSError:
        return None


def _disk_text(folder: Path, path: str) -> str | None:
    content = _content(folder, path)
    return None if content is None else decode(content)


def _blob_text(git: Git, blob: str) -> str | None:
    try:
        return decode(git.run("cat-file", "blob", blob))
    except GitFailed:
        return None
