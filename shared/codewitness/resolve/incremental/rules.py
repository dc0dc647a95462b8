"""The layer of a policy that lets an update link only some of the files."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from codewitness.resolve.calls import Calls
from codewitness.resolve.incremental.uses import EVERYTHING, Name
from codewitness.resolve.model import File, Outline, Scope, Specifier, Symbol
from codewitness.resolve.values import Value

ROOT = ""
"""The folder that holds all files."""


class Surroundings(NamedTuple):
    sight: Sequence[str]
    """The files and folders whose names a file can use directly."""
    details: object = None
    is_seen_by_all: bool = False


class UpdateRules(Calls):
    links_files_apart: ClassVar[bool] = False
    """Whether files reach each other only as these hooks say, and all caching goes through `once`."""
    has_outlines: ClassVar[bool] = False
    """Whether the layout follows from the paths and the outlines alone."""
    manifest_endings: ClassVar[tuple[str, ...]] = ()
    """Of the manifests that it is given. All that it takes from them must show in `surroundings` or `layout`."""
    implied_names: ClassVar[tuple[str, ...]] = ()
    """Those that importing a module may take from it, though the source does not spell them."""

    def __init__(self) -> None:
        super().__init__()
        self.reached: set[str] = set()
        """What other files may have looked into: paths and places, which the language adds, and ids of functions."""
        self.sought: set[Specifier] = set()
        self.watched: set[str] = set()
        self.mentions: set[tuple[str, str]] = set()
        """These three are of the file being linked."""

    # How files find each other.

    def outline(self, file: File) -> Outline:
        """It should `peek` at the file, which may never have to be read."""
        return Outline()

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        """What the layout decides for a file that seeks these modules. If that changes, the file is linked again."""
        return Surroundings([ROOT])

    def layout(self) -> Mapping[Name, object]:
        """What `prepare` has concluded from all files, by the name whose users depend on it."""
        return {}

    def ground(self) -> object:
        """All that decides `surroundings`, `layout` and the files' names and packages, but for two things.

        These are whether there is a file at a place that is in `reached` or, in a language without places, which files
        a folder in sight has. While it stays the same, adding a file makes few others look up their imports again.
        None promises nothing.
        """
        return None

    def place_of(self, path: str) -> str | None:
        """What the language adds to `reached` when it seeks a module that could be this file, if it does so."""
        return None

    # What a file shows to others.

    def shares_names(self, file: File) -> bool:
        """Whether others may use what a file declares without naming that file."""
        return True

    def other_names(self, symbol: Symbol) -> Iterable[str]:
        """The names through which others come upon a definition, apart from the one that it is bound to."""
        return [EVERYTHING] if symbol.definition.receiver else []

    def extended_class(self, symbol: Symbol) -> Symbol | None:
        """The class that a definition adds members to, if only the users of that very class can come upon them."""
        return None

    def is_always_spelled(self, member: Symbol) -> bool:
        """Whether a member of an `extended_class` matters only to that class's file and to those that spell it."""
        return False

    def export_names(self, file: File) -> Mapping[str, str]:
        """Names under which others reach a file's top-level names. EVERYTHING needs no name."""
        return {}

    def outward_notes(self, file: File) -> Mapping[str, object]:
        """Whatever else of a file matters to the users of each name."""
        return {}

    def shared_notes(self, file: File) -> Mapping[str, object]:
        """Whatever of a file matters to the users of each name, wherever they get that name from."""
        return {}

    def unspelled_users(self, changed: Collection[Name]) -> Iterable[str]:
        """The paths of the files that one of these names may concern, though they do not spell it."""
        return ()

    def expression_note(self, file: File, index: int) -> object:
        """Whatever the facts' notes say of an expression."""
        return None

    def wildcard_names(self, scope: Scope) -> Iterable[str]:
        """At least those that a wildcard import takes from a scope itself."""
        return scope.names

    def implied_scopes(self, file: File) -> Sequence[Scope]:
        """Those of other files in which a bare name is sought, though they do not share their names."""
        return ()

    def source_at(self, file: File, index: int) -> Value | None:
        """The value of an expression from which names are taken."""
        return self.value(file, index)
