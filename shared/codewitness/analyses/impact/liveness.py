"""Which functions and classes may be in use. Every doubt spares a symbol."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from codewitness.analyses.impact.mentions import Mentions, word_of
from codewitness.graph.vertices import Vertex
from codewitness.graph.vocabulary import FULLY_READ, USES
from codewitness.snapshot.dependents import INHERITANCE, is_called_by_outsiders
from codewitness.snapshot.gaps import ProjectGaps
from codewitness.snapshot.network import network_of
from codewitness.snapshot.traversal import closure
from codewitness.text.names import NAME

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_RUN_BY_THE_LANGUAGE = frozenset({"main", "init", "Main", "readObject", "writeObject", "readResolve", "writeReplace"})
_PASSIVE_DECORATORS = frozenset(
    "staticmethod classmethod property cached_property cache lru_cache contextmanager asynccontextmanager dataclass "  # noqa: SIM905
    "final wraps total_ordering Deprecated Obsolete SuppressWarnings inline derive must_use allow cold".split()
)
"""Any other decorator may register what it adorns: as a task, a command, a listener."""
_RUN_BY_LIBRARIES = frozenset(
    "read readline readinto write writelines flush close seek tell fileno isatty keys throw "  # noqa: SIM905
    "toString toJSON valueOf then next return handleEvent equals hashCode clone finalize".split()
)
"""Methods that a standard library looks for on any object that it is handed."""
_RAILS_BASES = ("ActionController.", "ActiveRecord.Base", "ActiveJob.", "ActionMailer.", "ActiveModel.Model")
_PRIVATE_HOOKS_OF_RUBY = frozenset(
    """method_missing respond_to_missing? initialize_copy initialize_dup initialize_clone inherited included extended
    marshal_dump marshal_load default_url_options append_info_to_payload handle_unverified_request verified_request?
    protect_against_forgery? default_render process_action action_missing user_for_paper_trail pundit_user current_user
    current_ability after_sign_in_path_for after_sign_out_path_for after_sign_up_path_for
    should_generate_new_friendly_id? password_required? email_required?""".split()  # noqa: SIM905
)
"""The private methods that Ruby, the base classes of Rails and its best-known gems call."""
_GENERATED = "MATCH (m:Module) WHERE m.is_generated RETURN m.project AS project, m.path AS path"


class Unused(NamedTuple):
    """The outermost unused symbols."""

    with_exports: list[int]
    without_exports: list[int]


def unused_symbols(reader: SnapshotReader) -> Unused:
    liveness = _Liveness(reader)
    liveness.start()
    for snapshot in reader.snapshots:
        liveness.spare_what_gaps_name(snapshot.project)
        liveness.spare_what_text_names(snapshot.project)
    with_exports = liveness.outermost_dead()
    liveness.spare_exports()
    return Unused(with_exports, liveness.outermost_dead())


class _Liveness:
    def __init__(self, reader: SnapshotReader) -> None:
        self._reader = reader
        self._network = network = network_of(reader)
        self._vertices = network.vertices
        self._used, self._overriding = network.ends(*USES, "OVERRIDES"), network.ends("OVERRIDES", backwards=True)
        self._alive: set[int] = set()
        self._mentioned_by: dict[int, set[int]] = {}

    def start(self) -> None:
        """From the entry points, the definitions around them, and generated code, which nobody deletes by hand."""
        network = self._network
        generated = {(row["project"], row["path"]) for row in self._reader.query(_GENERATED)}
        found = {*network.ends("HANDLES"), *network.ends("CONSUMES"), *network.ends("STARTS", backwards=True)}
        for number, vertex in enumerate(self._vertices):
            if _is_entry_point(vertex) or (generated and (network.project(number), vertex.path) in generated):
                found.add(number)
        owners, new = network.ends("DEFINES", backwards=True), set(found)
        while new := _ends_of(new, owners) - found:
            found |= new
        self._revive(found)

    def spare_what_gaps_name(self, project: str) -> None:
        """A name alone spares a method, but not a class that nothing else uses."""
        by_name = defaultdict(list)
        for number in self._dead(project):
            for name in {self._vertices[number].name, word_of(self._vertices[number])}:
                by_name[name].append(number)
        spared: list[int] = []
        for gap, names in ProjectGaps(self._reader, project).naming(by_name):
            named = (each for name in names for each in by_name[name])
            # A gap that may touch any name at all makes the answer incomplete instead, unless it says whose name.
            if "*" not in gap.names:
                spared += named
            elif gap.receiver and (receiver := self._network.number(project, gap.receiver)) is not None:
                heirs = {receiver, *closure(self._network, receiver, *INHERITANCE, backwards=True)}
                spared += (each for each in named if self._network.owner(each) in heirs)
        self._revive(spared)

    def spare_what_text_names(self, project: str) -> None:
        unread = {gap.path for gap in ProjectGaps(self._reader, project).everywhere() if gap.cause == "unread_file"}
        parsed = set(self._reader.paths(project)) - unread
        dead = {number: self._vertices[number] for number in self._dead(project)}
        mentions = Mentions(dead, self._reader.texts(project, parsed))
        self._mentioned_by |= mentions.by_unused
        self._revive(mentions.by_live_code)
        self._spare_listed_heirs(project, mentions)
        self._spare_methods_of_loaded_classes(project, mentions.class_paths)

    def _spare_listed_heirs(self, project: str, mentions: Mentions) -> None:
        for number in self._dead(project):
            bases = [self._vertices[each] for each in closure(self._network, number, *INHERITANCE)]
            if any(map(mentions.knows_its_heirs, bases)) or any(
                map(mentions.has_metaclass, (self._vertices[number], *bases))
            ):
                self._revive([number])

    def _spare_methods_of_loaded_classes(self, project: str, class_paths: set[str]) -> None:
        """A library that is given a class, or the path of one, may call any of its public methods."""
        owners = {self._network.owner(number) for number in self._dead(project)}
        for owner in sorted(each for each in owners if each is not None and self._vertices[each].label == "Class"):
            heirs = [owner, *closure(self._network, owner, *INHERITANCE, backwards=True)]
            if any(self._vertices[each].name in class_paths or self._is_handed_over(each) for each in heirs):
                members = self._network.ends("DEFINES")[owner]
                self._revive(each for each in members if self._vertices[each].is_public)

    def _is_handed_over(self, number: int) -> bool:
        """Whether live code names a class that the project never constructs, other than to call its own code."""
        network = self._network
        if self._vertices[number].kind != "class" or number in network.ends(
            "INSTANTIATES", *INHERITANCE, backwards=True
        ):
            return False
        for use in (each for each in network.incoming(number, "REFERENCES") if each.source in self._alive):
            calls = [each for each in network.outgoing(use.source, "CALLS") if set(each.lines) & set(use.lines)]
            if all(self._vertices[each.target].label == "External" for each in calls):
                return True
        return False

    def spare_exports(self) -> None:
        for project in (each.project for each in self._reader.snapshots):
            roots = tuple(f"/{posixpath.dirname(path)}" for path in self._package_files(project))
            self._revive([number for number in self._dead(project) if self._is_exported(number, roots)])

    def _is_exported(self, number: int, package_roots: tuple[str, ...]) -> bool:
        """Python has no word for it, so there a public name counts if the project builds a package."""
        vertex = self._vertices[number]
        if not vertex.is_public:
            return False
        owners = (self._vertices[owner] for owner in closure(self._network, number, "DEFINES", backwards=True))
        if not all(owner.label == "Module" or (owner.label == "Class" and owner.is_public) for owner in owners):
            return False
        return vertex.language != "python" or f"/{vertex.path}".startswith(package_roots)

    def _package_files(self, project: str) -> Iterator[str]:
        for path in self._reader.paths(project):
            name = posixpath.basename(path)
            if name == "setup.py" or (
                name == "pyproject.toml" and "[build-system]" in self._reader.read_file(project, path)
            ):
                yield path

    def outermost_dead(self) -> list[int]:
        dead = {number for each in self._reader.snapshots for number in self._dead(each.project)}
        return sorted(each for each in dead if dead.isdisjoint(closure(self._network, each, "DEFINES", backwards=True)))

    def _dead(self, project: str) -> list[int]:
        unreached = (number for number in self._network.span(project) if number not in self._alive)
        return [number for number in unreached if self._vertices[number].label in ("Function", "Class")]

    def _revive(self, numbers: Iterable[int]) -> None:
        new = set(numbers) - self._alive
        while new:
            self._alive |= new
            kept = _ends_of(new, self._used) | _ends_of(new, self._overriding) | _ends_of(new, self._mentioned_by)
            inner = _ends_of(new, self._network.ends("DEFINES")) - self._alive - kept
            new = (kept - self._alive) | set(filter(self._lives_with_its_owner, inner))

    def _lives_with_its_owner(self, number: int) -> bool:
        """Whether it may be used though no mention of it can be found."""
        member, owner = self._vertices[number], self._network.owner(number)
        if member.is_hook:
            return True
        if member.label != "Function" or owner is None or self._vertices[owner].label != "Class":
            return False
        if member.kind == "constructor" or member.name in _RUN_BY_LIBRARIES or not NAME.fullmatch(word_of(member)):
            return True
        if member.language not in FULLY_READ and (member.is_public or member.name.startswith("__")):
            return True
        if member.language == "ruby":
            return member.name in _PRIVATE_HOOKS_OF_RUBY or self._has_base_beyond_rails(owner)
        # A Go type satisfies a library's interface without saying so.
        return (member.language == "go" and member.is_public) or is_called_by_outsiders(self._network, number)

    def _has_base_beyond_rails(self, owner: int) -> bool:
        """Which private methods such a base calls is not known."""
        bases = (self._vertices[each] for each in closure(self._network, owner, *INHERITANCE))
        names = (base.qualified_name.replace("::", ".") for base in bases if base.label == "External")
        return any(not name.startswith(_RAILS_BASES) for name in names)


def _is_entry_point(vertex: Vertex) -> bool:
    if vertex.label not in ("Function", "Class"):
        return vertex.label == "Module"
    is_special = vertex.name.startswith("__") and vertex.name.endswith("__")
    return (
        vertex.is_test
        or vertex.name in _RUN_BY_THE_LANGUAGE
        or (vertex.kind == "function" and (is_special or not NAME.fullmatch(word_of(vertex))))
        or any(name.rpartition(".")[2] not in _PASSIVE_DECORATORS for name in vertex.decorators)
    )


def _ends_of(numbers: Iterable[int], ends: Mapping[int, Iterable[int]]) -> set[int]:
    return set(chain.from_iterable(filter(None, map(ends.get, numbers))))
