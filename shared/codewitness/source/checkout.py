"""What git knows about a folder on disk: its commit, its tracked files and the ignore rules from outside it."""

from __future__ import annotations

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from codewitness.source.git import Git, GitFailed
from codewitness.source.ignore import IgnoreRules
from codewitness.source.trees import GIT_MODES, Kind, from_bytes, read_regular_file

MAX_IGNORE_BYTES = 1_000_000
_NO_RULES = IgnoreRules()

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkout:
    git: Git
    tracked: dict[str, Kind]
    """Every tracked path under the folder, and every folder that holds one."""


class Surroundings(NamedTuple):
    """The ignore rules that reach a folder from the repository around it."""

    rules: IgnoreRules = _NO_RULES
    prefix: bytes = b""
    """The folder's place in the work tree: empty, or ending in a slash."""
    is_ignored: bool = False


def find_checkout(folder: Path, timeout: float) -> Checkout | None:
    """None if the folder is in no repository that git will open, or is only an untracked corner of one."""
    if _top_of(folder) is None:
        return None
    git = Git(folder, timeout)
    try:
        top = Path(os.fsdecode(git.run("rev-parse", "--show-toplevel")[:-1]))
        tracked = _tracked_paths(git)
    except GitFailed as error:
        if os.path.lexists(folder / ".git"):
            logger.warning("%s is read as a plain folder, because git says: %s", folder, error)
        return None
    return Checkout(git, tracked) if folder == top or (tracked and folder.is_relative_to(top)) else None


def surroundings_of(folder: Path, timeout: float, *, is_tracked: bool) -> Surroundings:
    """Read from the files themselves, so that they hold in another user's checkout, which git refuses to open."""
    top = _top_of(folder)
    if top is None:
        return Surroundings()
    rules, prefix, is_ignored = repository_rules(top, b"", timeout), b"", False
    for part in folder.relative_to(top).parts:
        rules = rules.extended(prefix, _read(top / os.fsdecode(prefix) / ".gitignore"))
        prefix += os.fsencode(part) + b"/"
        is_ignored = is_ignored or bool(rules.ignores(prefix[:-1], is_folder=True))
    if is_tracked:
        return Surroundings(rules, prefix, is_ignored)
    # Whoever names an ignored folder wants it read. Rules that pick out files in it hold, but not one such as `*`.
    if is_ignored and rules.ignores(prefix + b"any name", is_folder=False):
        return Surroundings()
    return Surroundings(rules, prefix)


def repository_rules(top: Path, prefix: bytes, timeout: float) -> IgnoreRules:
    """The user's global ignore file and the repository's `info/exclude`, for a work tree whose top is at `prefix`."""
    git_folder = _git_folder_of(top)
    git = Git(top, timeout, config={"include.path": str(git_folder / "config")})
    default = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
    global_file = top / (_setting(git, "path", "core.excludesFile") or default)
    rules = IgnoreRules(ignores_case=_setting(git, "bool", "core.ignoreCase") == "true")
    for file in (global_file, git_folder / "info" / "exclude"):
        # Git follows a link to these two, though not to a `.gitignore`.
        rules = rules.extended(prefix, _read(Path(os.path.realpath(file))))
    return rules


def is_bare_repository(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir() and (folder / "refs").is_dir()


def _top_of(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if os.path.lexists(parent / ".git")), None)


def _git_folder_of(top: Path) -> Path:
    """In a submodule `.git` is a file that names the folder. In a linked work tree that folder names another."""
    folder = top / ".git"
    if (pointer := _read(folder)).startswith(b"gitdir:"):
        folder = top / os.fsdecode(pointer.removeprefix(b"gitdir:").strip().partition(b"\0")[0])
    return folder / os.fsdecode(_read(folder / "commondir").strip().partition(b"\0")[0])


def _setting(git: Git, kind: str, name: str) -> str | None:
    try:
        return os.fsdecode(git.run("config", f"--type={kind}", "--get", name)[:-1])
    except GitFailed:
        return None


def _tracked_paths(git: Git) -> dict[str, Kind]:
    tracked: dict[str, Kind] = {}
    for line in git.run("ls-files", "-z", "--stage").split(b"\0")[:-1]:
        path = from_bytes(line.partition(b"\t")[2])
        tracked[path] = GIT_MODES.get(line[:6], Kind.FILE)
        while (path := path.rpartition("/")[0]) and path not in tracked:
            tracked[path] = Kind.FOLDER
    return tracked


def _read(file: Path) -> bytes:
    try:
        return read_regular_file(file, MAX_IGNORE_BYTES)
    except OSError:
        return b""
