"""What git knows about a folder on disk: its commit, its tracked files and the ignore rules above it."""

from __future__ import annotations

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from codewitness.source.git import Git, GitFailed
from codewitness.source.ignore import IgnoreRules
from codewitness.source.trees import GIT_MODES, Kind, from_bytes, read_regular_file

MAX_IGNORE_BYTES = 1_000_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkout:
    git: Git
    prefix: bytes
    """The folder's place in the work tree: empty, or ending in a slash."""
    tracked: dict[str, Kind]
    """Every tracked path under the folder, and every folder that holds one."""
    rules: IgnoreRules
    """From `.git/info/exclude` and the `.gitignore` files above the folder."""


def find_checkout(folder: Path, timeout: float) -> Checkout | None:
    """None if the folder is in no repository, or is only an ignored or untracked corner of one."""
    if not any(os.path.lexists(parent / ".git") for parent in (folder, *folder.parents)):
        return None
    git = Git(folder, timeout)
    try:
        top = Path(os.fsdecode(git.run("rev-parse", "--show-toplevel")[:-1]))
        exclude = folder / os.fsdecode(git.run("rev-parse", "--git-path", "info/exclude")[:-1])
        tracked = _tracked_paths(git)
    except GitFailed as error:
        if os.path.lexists(folder / ".git"):
            logger.warning("%s is read as a plain folder, because git says: %s", folder, error)
        return None
    if not folder.is_relative_to(top) or not (tracked or folder == top):
        return None
    rules, prefix = _extend(IgnoreRules(), b"", exclude), b""
    for part in folder.relative_to(top).parts:
        rules = _extend(rules, prefix, top / os.fsdecode(prefix) / ".gitignore")
        prefix += os.fsencode(part) + b"/"
    return Checkout(git, prefix, tracked, rules)


def is_bare_repository(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir() and (folder / "refs").is_dir()


def _tracked_paths(git: Git) -> dict[str, Kind]:
    tracked: dict[str, Kind] = {}
    for line in git.run("ls-files", "-z", "--stage").split(b"\0")[:-1]:
        path = from_bytes(line.partition(b"\t")[2])
        tracked[path] = GIT_MODES.get(line[:6], Kind.FILE)
        while (path := path.rpartition("/")[0]) and path not in tracked:
            tracked[path] = Kind.FOLDER
    return tracked


def _extend(rules: IgnoreRules, folder: bytes, file: Path) -> IgnoreRules:
    try:
        return rules.extended(folder, read_regular_file(file, MAX_IGNORE_BYTES))
    except OSError:
        return rules
