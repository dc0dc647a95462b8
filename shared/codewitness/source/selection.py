"""Walks a tree and chooses the files to read, by their names and places alone."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from codewitness.source import classify
from codewitness.source.checkout import MAX_IGNORE_BYTES, Checkout, Surroundings
from codewitness.source.documentation import is_documentation
from codewitness.source.ignore import IgnoreRules
from codewitness.source.trees import Kind, Tree, to_bytes
from codewitness.text.decoding import decode

OWN_IGNORE_FILE = ".codewitnessignore"
MAX_PATH_BYTES = 1024
INCLUDE_HINT = "set CODEWITNESS_INCLUDE_VENDORED=true to index it"

_NEVER_SOURCE = frozenset({".git", ".hg", ".svn", ".jj", "__pycache__", "__MACOSX"})
_SOURCES_OF_RULES = frozenset({".git", ".gitignore", OWN_IGNORE_FILE})
_TOO_LARGE = f"too large: an ignore file may have {MAX_IGNORE_BYTES:,} bytes; its folder's untracked files are not read"
_FOLDERS = (Kind.FOLDER, Kind.SUBMODULE)
_DISGUISES = ((Kind.FOLDER, Kind.SUBMODULE), (Kind.FILE, Kind.LINK))
"""What something looks like on disk, and what git knows it to be."""
_REASONS = {
    Kind.LINK: "symbolic link: not followed",
    Kind.SUBMODULE: "submodule: index it as a project of its own",
    Kind.SPECIAL: "special file: a pipe, socket or device",
}


class _Folder(NamedTuple):
    path: str
    children: Mapping[str, Kind]
    git_rules: IgnoreRules
    own_rules: IgnoreRules
    is_ignored: bool
    """Git ignores the folder, so only its tracked files count."""


@dataclass
class Selection:
    """One walk. `run` fills the fields from `paths` on."""

    tree: Tree
    is_wanted: Callable[[str], bool]
    include_vendored: bool
    uses_gitignore: bool
    """False for a commit, whose files are all tracked."""
    checkout: Checkout | None = None
    surroundings: Surroundings = field(default_factory=Surroundings)
    rules_of_clone: Callable[[str], IgnoreRules] | None = None
    """The rules that a repository inside the tree keeps outside its files, by its path."""
    data_folder: str | None = None
    paths: list[str] = field(default_factory=list)
    forced: set[str] = field(default_factory=set)
    """Files that a `!` rule of `.codewitnessignore` names."""
    skipped: dict[str, str] = field(default_factory=dict)
    unwanted: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._prefix = self.surroundings.prefix
        self._tracked = self.checkout.tracked if self.checkout else {}

    def run(self) -> None:
        rules, _, is_ignored = self.surroundings
        pending = [_Folder("", self.tree.children(""), rules, IgnoreRules(), is_ignored)]
        while pending:
            folder = pending.pop()
            if not _SOURCES_OF_RULES.isdisjoint(folder.children):
                folder = self._with_ignore_files(folder)
            for name, kind in folder.children.items():
                if name not in _NEVER_SOURCE and (subfolder := self._visit(folder, folder.path + name, kind)):
                    pending.append(subfolder)
        self.paths.sort()

    def _with_ignore_files(self, folder: _Folder) -> _Folder:
        if self.rules_of_clone and folder.path and ".git" in folder.children:
            folder = folder._replace(git_rules=self.rules_of_clone(folder.path).within(folder.git_rules))
        if self.uses_gitignore and (content := self._read_ignore_file(folder, ".gitignore")):
            folder = folder._replace(git_rules=folder.git_rules.extended(self._prefix + to_bytes(folder.path), content))
        if content := self._read_ignore_file(folder, OWN_IGNORE_FILE):
            content = (decode(content) or "").encode()
            folder = folder._replace(own_rules=folder.own_rules.extended(to_bytes(folder.path), content))
        if _TOO_LARGE in (self.skipped.get(folder.path + name) for name in (".gitignore", OWN_IGNORE_FILE)):
            folder = folder._replace(is_ignored=True)
        return folder

    def _read_ignore_file(self, folder: _Folder, name: str) -> bytes | None:
        if folder.children.get(name) is not Kind.FILE:
            return None
        path = folder.path + name
        try:
            if self.tree.status(path).size > MAX_IGNORE_BYTES:
                self.skipped[path] = _TOO_LARGE
                return None
            (content,) = self.tree.read([path], MAX_IGNORE_BYTES)
        except OSError as error:
            content = error
        if isinstance(content, OSError):
            self.skipped[path] = unreadable(content)
            return None
        return content

    def _visit(self, parent: _Folder, path: str, kind: Kind) -> _Folder | None:
        tracked_as = self._tracked.get(path)
        if tracked_as and (kind, tracked_as) in _DISGUISES:
            kind = tracked_as
        is_folder = kind in _FOLDERS
        might_be_folder = kind is Kind.LINK and "." not in path.rpartition("/")[2]
        if path == self.data_folder:
            return None
        if not (is_folder or might_be_folder or self.is_wanted(path)):
            self.unwanted.append(path)
            return None
        raw = to_bytes(path)
        own_verdict = parent.own_rules.ignores(raw, is_folder=is_folder)
        is_forced = own_verdict is False
        is_ignored = not is_forced and (
            parent.is_ignored or bool(parent.git_rules.ignores(self._prefix + raw, is_folder=is_folder))
        )
        if own_verdict or (is_ignored and tracked_as is None):
            return None
        if len(raw) > MAX_PATH_BYTES:
            self.skipped[path] = f"too deep: the path is longer than {MAX_PATH_BYTES:,} bytes"
        elif kind is Kind.FOLDER:
            children = self._enter(path, parent, is_forced=is_forced)
            return _Folder(path + "/", children, parent.git_rules, parent.own_rules, is_ignored)
        elif kind is Kind.FILE:
            self._take(path, is_forced=is_forced)
        else:
            self.skipped[path] = _REASONS[kind]
        return None

    def _take(self, path: str, *, is_forced: bool) -> None:
        # New source counts before it is added to git. An untracked document may be for no one else's eyes.
        if self.checkout and path not in self._tracked and is_documentation(path):
            return
        if is_forced:
            self.forced.add(path)
        if classify.has_minified_name(path) and not (is_forced or self.include_vendored):
            self.skipped[path] = f"minified: {INCLUDE_HINT}"
        else:
            self.paths.append(path)

    def _enter(self, path: str, parent: _Folder, *, is_forced: bool) -> Mapping[str, Kind]:
        """A folder's children, or none if it is skipped."""
        try:
            children = self.tree.children(path + "/")
        except OSError as error:
            self.skipped[path] = unreadable(error)
            return {}
        if is_forced:
            return children
        if not self.include_vendored and classify.is_vendored(path, parent.children, children):
            self.skipped[path] = f"vendored: {INCLUDE_HINT}"
        elif self.checkout and ".git" in children and path not in self._tracked:
            self.skipped[path] = "another git repository: index it as a project of its own"
        else:
            return children
        return {}


def unreadable(error: OSError) -> str:
    return f"unreadable: {error.strerror}"
