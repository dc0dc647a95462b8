"""Reads the chosen files of a tree, but not those that an earlier scan has already seen."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from codewitness.errors import InvalidInput, SourceError
from codewitness.settings import Settings
from codewitness.source import classify
from codewitness.source.checkout import Checkout, find_checkout, repository_rules, surroundings_of
from codewitness.source.git import Git, GitFailed
from codewitness.source.selection import INCLUDE_HINT, Selection, unreadable
from codewitness.source.trees import CommitTree, DiskTree, printable, to_bytes
from codewitness.text.decoding import decode

CONTENT_PREFIX = "content-"
_UNWANTED = "unwanted"


class Sighting(msgspec.Struct, array_like=True, gc=False):
    """What one version of a file turned out to be."""

    stamp: str | None
    blob: str = ""
    """The id that git gives these bytes."""
    digest: str = ""
    problem: str | None = None
    is_minified: bool = False


class Memory(msgspec.Struct):
    """What one scan hands on to the next."""

    sightings: dict[str, Sighting] = {}
    """By path."""
    unwanted: set[str] = set()
    """The paths of the files that were passed over for their names."""
    content_names: dict[str, str] = {}
    """Of the files at HEAD, by the commit and the settings that chose them."""


@dataclass
class Scan:
    commit: str = ""
    files: dict[str, str] = field(default_factory=dict)
    """The digest of each file's text, by path, in order."""
    texts: dict[str, str] = field(default_factory=dict)
    """By digest, for the files that had to be read."""
    skipped: dict[str, str] = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)


@dataclass(frozen=True)
class Scanner:
    settings: Settings
    is_wanted: Callable[[str], bool]
    known: Memory = field(default_factory=Memory)
    stored: Container[str] = ()
    """The digests of the texts that the caller can get elsewhere."""
    progress: Callable[[int, int], None] = lambda done, total: None
    kept_text: Callable[[str, str], str] = lambda path, text: text
    """What is kept of a file's text. The rest reaches no digest, store or cache. InvalidInput skips the file."""
    wants_content: Callable[[str, bytes], bool] = lambda path, content: True
    """For files that a name does not tell apart. One that is not wanted goes unmentioned. Unread content is empty."""

    def scan_commit(self, git: Git, commit: str) -> Scan:
        tree = CommitTree(git, commit)
        scan = self._scan(Selection(tree, self._wants, self.settings.include_vendored, uses_gitignore=False))
        scan.commit = commit
        return scan

    def scan_folder(self, folder: Path) -> Scan:
        """The folder as it is on disk. It is named by HEAD only if the indexed files are exactly that commit's."""
        timeout = self.settings.git_timeout
        checkout = find_checkout(folder, timeout)
        around = surroundings_of(folder, timeout, is_tracked=checkout is not None)
        selection = Selection(
            DiskTree(folder),
            self._wants,
            self.settings.include_vendored,
            uses_gitignore=True,
            checkout=checkout,
            surroundings=around,
            rules_of_clone=lambda path: repository_rules(folder / path, around.prefix + to_bytes(path), timeout),
            data_folder=_data_folder_in(folder, self.settings),
        )
        try:
            scan = self._scan(selection)
        except OSError as error:
            raise SourceError(f"The folder {printable(str(folder))} cannot be read: {error.strerror}.") from None
        scan.commit = content_name(scan.files)
        head = checkout.git.commit_of("HEAD") if checkout else None
        if checkout and head and self._content_name_at(head, checkout, scan.memory) == scan.commit:
            scan.commit = head
        return scan

    def _wants(self, path: str) -> bool:
        """Telling by a name takes longer than listing the file."""
        return path in self.known.sightings or (path not in self.known.unwanted and self.is_wanted(path))

    def _content_name_at(self, head: str, checkout: Checkout, memory: Memory) -> str | None:
        """Texts are compared here, because `git status` would run the repository's filters."""
        key = f"{head} {checkout.git.folder!r} {self.settings.include_vendored} {self.settings.max_file_bytes}"
        if key in self.known.content_names:
            memory.content_names = self.known.content_names
        else:
            by_blob = {path: msgspec.structs.replace(seen, stamp=seen.blob) for path, seen in memory.sightings.items()}
            digests = {seen.digest for seen in by_blob.values()}
            scanner = replace(
                self, known=Memory(by_blob, memory.unwanted), stored=digests, progress=lambda done, total: None
            )
            with suppress(GitFailed):
                memory.content_names[key] = content_name(scanner.scan_commit(checkout.git, head).files)
        return memory.content_names.get(key)

    def _scan(self, selection: Selection) -> Scan:
        selection.run()
        scan = Scan(skipped={printable(path): reason for path, reason in selection.skipped.items()})
        scan.memory.unwanted = set(filter(str.isascii, selection.unwanted))
        self._sight(selection, scan)
        for path in selection.paths:
            name = printable(path)
            seen = scan.memory.sightings[name]
            reason = _reason_to_skip(seen, path, selection)
            if not reason:
                scan.files[name] = seen.digest
            elif reason != _UNWANTED and (seen.blob or self.wants_content(path, b"")):
                scan.skipped[name] = reason
        return scan

    def _sight(self, selection: Selection, scan: Scan) -> None:
        tree, limit = selection.tree, self.settings.max_file_bytes
        unseen: dict[str, str | None] = {}
        for path in selection.paths:
            name = printable(path)
            try:
                size, stamp = tree.status(path)
            except OSError as error:
                scan.memory.sightings[name] = Sighting(None, problem=unreadable(error))
                continue
            seen = self.known.sightings.get(name)
            is_same = stamp is not None and seen is not None and seen.stamp == stamp
            if size > limit:
                scan.memory.sightings[name] = _too_large(limit)
            elif seen and is_same and (seen.digest in self.stored or _reason_to_skip(seen, path, selection)):
                scan.memory.sightings[name] = seen
            else:
                unseen[path] = stamp
        for done, (path, content) in enumerate(zip(unseen, tree.read(list(unseen), limit), strict=True), 1):
            scan.memory.sightings[printable(path)] = self._inspect(path, unseen[path], content, scan.texts)
            self.progress(done, len(unseen))

    def _inspect(self, path: str, stamp: str | None, content: bytes | OSError, texts: dict[str, str]) -> Sighting:
        if isinstance(content, OSError):
            return Sighting(None, problem=unreadable(content))
        if len(content) > self.settings.max_file_bytes:
            return _too_large(self.settings.max_file_bytes)
        if not self.wants_content(path, content):
            return Sighting(stamp, problem=_UNWANTED)
        blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
        seen = self.known.sightings.get(printable(path))
        if seen and seen.blob == blob and seen.digest in self.stored:
            return msgspec.structs.replace(seen, stamp=stamp)
        text = decode(content)
        if text is None:
            return Sighting(stamp, blob, problem="binary: not a text file")
        if classify.is_lfs_pointer(text):
            return Sighting(stamp, blob, problem="Git LFS pointer: its content is not fetched")
        if classify.is_qt_translation(path, text):
            return Sighting(stamp, blob, problem="not source: a Qt translation")
        try:
            text = classify.as_shown(path, self.kept_text(path, text))
        except InvalidInput as error:
            return Sighting(stamp, blob, problem=str(error))
        digest = digest_of(text)
        texts[digest] = text
        return Sighting(stamp, blob, digest, is_minified=classify.is_minified(path, text))


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def content_name(files: Mapping[str, str]) -> str:
    """What stands for a commit where there is none."""
    return CONTENT_PREFIX + hashlib.sha256(msgspec.json.encode(files, order="sorted")).hexdigest()[:32]


def _reason_to_skip(seen: Sighting, path: str, selection: Selection) -> str | None:
    if seen.is_minified and not (selection.include_vendored or path in selection.forced):
        return f"minified: {INCLUDE_HINT}"
    return seen.problem


def _too_large(limit: int) -> Sighting:
    return Sighting(None, problem=f"too large: over {limit:,} bytes; raise CODEWITNESS_MAX_FILE_BYTES to index it")


def _data_folder_in(folder: Path, settings: Settings) -> str | None:
    home = Path(os.path.realpath(settings.home))
    if home == folder:
        raise SourceError(f"{folder} is codewitness's own data folder. Point CODEWITNESS_HOME somewhere else.")
    return home.relative_to(folder).as_posix() if home.is_relative_to(folder) else None
