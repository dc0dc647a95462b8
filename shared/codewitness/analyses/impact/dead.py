"""Dead code: the functions and classes that no entry point leads to. Every doubt spares a symbol."""

from __future__ import annotations

import posixpath
import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, repeat
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import Hit, answer_with, first_vertices
from codewitness.analyses.symbols import Symbol, counted, in_order, listed, vertices_of
from codewitness.answer import Answer, Notice
from codewitness.graph.adjacency import Vertex
from codewitness.graph.vocabulary import FULLY_READ, USES
from codewitness.snapshot.dependents import is_called_by_outsiders
from codewitness.snapshot.gaps import ProjectGaps
from codewitness.snapshot.network import Network, network_of
from codewitness.snapshot.traversal import closure

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_RUN_BY_THE_LANGUAGE = frozenset({"main", "init", "Main", "readObject", "writeObject", "readResolve", "writeReplace"})
_PASSIVE_DECORATORS = frozenset(
    "staticmethod classmethod property cached_property cache lru_cache contextmanager asynccontextmanager dataclass "  # noqa: SIM905
    "final wraps total_ordering Deprecated SuppressWarnings inline derive must_use allow cold".split()
)
"""Any other decorator may register what it adorns: as a task, a command, a listener."""
_RUN_BY_LIBRARIES = frozenset(
    "read readline readinto write writelines flush close seek tell fileno isatty keys throw "  # noqa: SIM905
    "toString toJSON valueOf then next return handleEvent equals hashCode clone finalize".split()
)
"""Methods that a standard library looks for on any object that it is handed."""
_NAME = re.compile(r"[^\W\d]\w*")
_SEPARATORS = bytes(code for code in range(128) if not re.match(r"\w", chr(code)))
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_NAME_PREFIX = re.compile(r"""["'`]([^\W\d]\w{2,}+)(?<=_)(?:["'`]|\$?\{|%)""")


class Publicity(Arguments, frozen=True):
    public: Annotated[bool, Meta(description="Also list exported symbols that the project itself never uses.")] = False


def dead_code(reader: SnapshotReader, arguments: Publicity) -> Answer:
    network, only = network_of(reader), Filter(reader, arguments.only)
    both = reader.cached("dead", partial(_unused, reader, network))
    unused, without_exports = (set(filter(only.keeps, each)) for each in both)
    dead = in_order(Symbol.from_vertex(network, node) for node in (unused if arguments.public else without_exports))
    names = listed(f"`{symbol.name}` ({symbol.place})" for symbol in dead)
    prose = f"No entry point leads to {counted(len(dead), 'symbol')}: {names}." if dead else "No dead code was found."
    caveats = list(only.caveats)
    if not arguments.public and (exported := len(unused - without_exports)):
        message = f"{counted(exported, 'more symbol')} would be dead if nothing were exported. Pass public=true to see."
        caveats.append(Notice("exports_spared", message))
    shown = first_vertices(reader, network, vertices_of(network, dead))
    hits = [Hit(Symbol.from_vertex(network, node), {}) for node in shown]
    check = only.gap_check().all_of(("Function", "Class"), only.covers).into(USES, vertices_of(network, dead))
    return check.qualify(answer_with(reader, hits, len(dead), prose, caveats))


def _unused(reader: SnapshotReader, network: Network) -> tuple[list[int], list[int]]:
    """The outermost dead symbols: if exports are no entry points, and if they are."""
    liveness = _Liveness(reader, network)
    liveness.revive(_with_owners(network, liveness.entry_points()))
    for snapshot in reader.snapshots:
        # A name alone spares a method, but not a class that nothing else uses.
        unresolved = ProjectGaps(reader, snapshot.project).calls_by_name()
        liveness.revive(node for node in network.span(snapshot.project) if network.vertices[node].name in unresolved)
        liveness.read_mentions(snapshot.project)
    unused = liveness.outermost_dead()
    liveness.revive([node for node in liveness.unreached() if liveness.is_exported(node)])
    return unused, liveness.outermost_dead()


def _with_owners(network: Network, nodes: Iterable[int]) -> set[int]:
    """These nodes, and the definitions around them."""
    owners, found, new = network.ends("DEFINES", backwards=True), set[int](), set(nodes)
    while new:
        found |= new
        new = _ends_of(new, owners) - found
    return found


def _ends_of(nodes: Iterable[int], ends: Mapping[int, Iterable[int]]) -> set[int]:
    return set(chain.from_iterable(filter(None, map(ends.get, nodes))))


def _names_in(text: str) -> Iterable[str]:
    """Splitting is much quicker than the pattern, which only a text that is not all ASCII needs."""
    words = set(text.encode().translate(_TO_SPACES).decode().split())
    if text.isascii():
        return map(str.lstrip, words, repeat(string.digits))
    return _NAME.findall(" ".join(words))


def _may_run_unnamed(member: Vertex) -> bool:
    """Whether a live class's member may run though no mention of it can be found."""
    return member.label == "Function" and (
        member.kind == "constructor"
        or member.name in _RUN_BY_LIBRARIES
        or not _NAME.fullmatch(member.name)
        or member.language not in FULLY_READ
        # A Go type satisfies a library's interface without saying so.
        or (member.language == "go" and member.name[0].isupper())
    )


class _Liveness:
    def __init__(self, reader: SnapshotReader, network: Network) -> None:
        self._reader, self._network = reader, network
        self._used, self._overriding = network.ends(*USES, "OVERRIDES"), network.ends("OVERRIDES", backwards=True)
        self._alive: set[int] = set()
        self._mentioned_by: dict[int, set[int]] = defaultdict(set)
        self._package_roots = {each.project: self._packages_in(each.project) for each in reader.snapshots}

    def entry_points(self) -> list[int]:
        return [node for node, vertex in enumerate(self._network.vertices) if self._is_entry_point(node, vertex)]

    def unreached(self) -> set[int]:
        return set(range(len(self._network.vertices))) - self._alive

    def _is_entry_point(self, node: int, vertex: Vertex) -> bool:
        if vertex.label not in ("Function", "Class"):
            return vertex.label == "Module"
        return (
            vertex.is_test
            or vertex.name in _RUN_BY_THE_LANGUAGE
            or (vertex.kind == "function" and not _NAME.fullmatch(vertex.name))
            or (vertex.name.startswith("__") and vertex.name.endswith("__") and vertex.kind == "function")
            or any(name.rpartition(".")[2] not in _PASSIVE_DECORATORS for name in vertex.decorators)
            or node in self._network.ends("HANDLES")
        )

    def is_exported(self, node: int) -> bool:
        """Python has no word for it, so there a public name counts if the project builds a package."""
        vertex = self._network.vertices[node]
        if not vertex.is_public:
            return False
        owners = (self._network.vertices[owner] for owner in closure(self._network, node, "DEFINES", backwards=True))
        if not all(owner.label == "Module" or (owner.label == "Class" and owner.is_public) for owner in owners):
            return False
        roots = self._package_roots[self._network.project(node)]
        return vertex.language != "python" or any(f"/{vertex.path}".startswith(f"/{root}") for root in roots)

    def revive(self, nodes: Iterable[int]) -> None:
        new = set(nodes) - self._alive
        while new:
            self._alive |= new
            new = self._kept_by(new) - self._alive

    def read_mentions(self, project: str) -> None:
        """Spare what live code names in a way that made no edge: in `__all__`, a string, or on an unknown object."""
        by_name: dict[str, list[int]] = defaultdict(list)
        by_path: dict[str | None, list[int]] = defaultdict(list)
        for node in filter(self._network.span(project).__contains__, self._dead()):
            by_name[self._network.vertices[node].name].append(node)
            by_path[self._network.vertices[node].path].append(node)
        prefixes: set[str] = set()
        mentioned: list[int] = []
        wanted = set(by_name)
        for path, text in self._reader.texts(project):
            prefixes.update(_NAME_PREFIX.findall(text))
            for name, holder in self._holders(text, wanted.intersection(_names_in(text)), by_path[path]):
                if holder is None:
                    mentioned += by_name[name]
                else:
                    self._mentioned_by[holder].update(by_name[name])
        # A string such as "visit_" begins names that are put together at run time.
        starts = tuple(prefixes)
        mentioned += [node for name, nodes in by_name.items() if name.startswith(starts) for node in nodes]
        self.revive(mentioned)

    def outermost_dead(self) -> list[int]:
        dead = set(self._dead())
        return sorted(node for node in dead if dead.isdisjoint(closure(self._network, node, "DEFINES", backwards=True)))

    def _dead(self) -> Iterator[int]:
        return (node for node in self._network.labelled("Function", "Class") if node not in self._alive)

    def _holders(self, text: str, names: set[str], dead: list[int]) -> Iterator[tuple[str, int | None]]:
        """Each mention of the names, with the innermost dead symbol around it. A definition mentions nothing."""
        if not (names and dead):
            yield from ((name, None) for name in names)
            return
        vertices = self._network.vertices
        around: dict[int, int] = {}
        for node in sorted(dead, key=lambda node: (vertices[node].start_line or 0, -(vertices[node].end_line or 0))):
            around |= dict.fromkeys(range(vertices[node].start_line or 0, (vertices[node].end_line or 0) + 1), node)
        for number, line in enumerate(text.split("\n"), 1):
            holder = around.get(number)
            for name in names.intersection(_NAME.findall(line)):
                if holder is None or vertices[holder].name != name:
                    yield name, holder
                elif f".{name} = " in line:
                    # A function that is defined by assigning it to an object is that object's to call.
                    yield name, None

    def _kept_by(self, nodes: set[int]) -> set[int]:
        network = self._network
        kept = _ends_of(nodes, self._used) | _ends_of(nodes, self._overriding) | _ends_of(nodes, self._mentioned_by)
        classes = (node for node in nodes if network.vertices[node].label == "Class")
        members = _ends_of(classes, network.ends("DEFINES")) - self._alive - kept
        unnamed = {each for each in members if _may_run_unnamed(network.vertices[each])}
        return kept | unnamed | {each for each in members if is_called_by_outsiders(network, each)}

    def _packages_in(self, project: str) -> list[str]:
        return [
            posixpath.dirname(path) for path in self._reader.paths(project) if self._builds_a_package(project, path)
        ]

    def _builds_a_package(self, project: str, path: str) -> bool:
        name = posixpath.basename(path)
        if name == "pyproject.toml":
            return "[build-system]" in self._reader.read_file(project, path)
        return name == "setup.py"


DEAD_CODE = Analysis(
    "dead_code",
    "The functions and classes that no entry point leads to.",
    Publicity,
    dead_code,
    lambda _: "Is there dead code?",
)
