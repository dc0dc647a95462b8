"""The links between services: requests, messages and uses of a library."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.cutting import Standing, cut
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import ChainEdge, Hit, answer_with
from codewitness.analyses.lookup.linking import Unlinked, near_words
from codewitness.analyses.query.form import Text
from codewitness.analyses.symbols import Symbol, counted, listed
from codewitness.answer import Answer, Notice
from codewitness.graph.gaps import Gap
from codewitness.graph.links.link import Link, Unit, Via
from codewitness.graph.ports import Place
from codewitness.graph.url_patterns import Pattern
from codewitness.snapshot.network import Network, network_of

if TYPE_CHECKING:
    from codewitness.graph.links.system import System
    from codewitness.snapshot.reader import SnapshotReader

_ROUTE_FACTS = ("Route", "REQUESTS")
TOPIC_FACTS = ("Topic", "PUBLISHES", "CONSUMES")
_FACTS = {"http": _ROUTE_FACTS, "grpc": _ROUTE_FACTS, "queue": TOPIC_FACTS, "library": ("Package", "IMPORTS")}


class Links(Arguments, frozen=True):
    source: Annotated[Text | None, Meta(description="The service or project that sends.")] = None
    to: Annotated[Text | None, Meta(description="The service or project that receives.")] = None
    via: Annotated[Via | None, Meta(description="`http`, `grpc`, `queue` or `library`.")] = None
    key: Annotated[Text | None, Meta(description="A route such as `POST /items`, an rpc, a topic or a package.")] = None


def joined_system(reader: SnapshotReader) -> System:
    """Imported late, since every command loads the analyses and few join ports."""
    from codewitness.snapshot.links import system_of

    return system_of(reader)


def service_links(reader: SnapshotReader, asked: Links) -> Answer:
    network, only = network_of(reader), Filter(reader, asked.only)
    is_sender, is_receiver = _units_named(reader, asked.source), _units_named(reader, asked.to)
    found: dict[Link, Hit] = {}
    for each in sorted(all_links(reader), key=_link_order):
        vertex = network.number(each.sender.project, each.sent_at.holder)
        is_wanted = is_sender(each.sender) and is_receiver(each.receiver) and asked.via in (None, each.via)
        # What a service sends to itself is no answer to which services call it.
        is_wanted = is_wanted and (each.sender != each.receiver or not (asked.source or asked.to))
        if is_wanted and vertex is not None and only.keeps(vertex) and _has_key(each, asked.key):
            found[each] = Hit(Symbol.from_vertex(network, vertex), link_columns(each), link_chain(network, each))
    caveats = [*only.caveats, *inference_caveats(found)]
    answer = answer_within_limit(reader, list(found.values()), _links_prose(list(found), asked), caveats)
    facts = [fact for via, own in _FACTS.items() if asked.via in (None, via) for fact in own]
    return GapCheck(reader).all_of(facts, partial(_is_outside_tests, network)).qualify(answer)


def _is_outside_tests(network: Network, project: str, gap: Gap) -> bool:
    module = network.number(project, f"Module:{gap.path}")
    return module is None or not network.vertices[module].is_test


def inference_caveats(links: Iterable[Link]) -> Iterator[Notice]:
    if inferred := sum(each.is_inferred for each in links):
        message = f"The receiver of {counted(inferred, 'link')} is inferred: no address names it, but only one fits."
        yield Notice("inferred_links", message)


def all_links(reader: SnapshotReader) -> Iterator[Link]:
    """Those of code that is no test's. A file that uses a library has one link to it."""
    from codewitness.snapshot.links import library_edges

    system, network = joined_system(reader), network_of(reader)
    yield from (each for each in system.links if not each.is_test)
    packages = {(each.consumer, each.provider): each.provided.name for each in system.dependencies}
    seen = set()
    for edge in sorted(library_edges(reader), key=lambda each: each.relationship == "IMPORTS"):
        (consumer, holder), (provider, target) = edge.source, edge.target
        source, used = network.number(consumer, holder), network.number(provider, target)
        if (consumer, edge.path, provider) in seen or source is None or used is None:
            continue
        if not network.vertices[source].is_test:
            seen.add((consumer, edge.path, provider))
            sent = Place(holder, edge.path, edge.use.line)
            received = Place(target, network.vertices[used].path or "", network.vertices[used].start_line or 0)
            sender, receiver = (
                system.directory.unit_of(consumer, sent.path),
                system.directory.unit_of(provider, received.path),
            )
            key = packages.get((consumer, provider), provider)
            yield Link("library", key, sender, sent, receiver, received, edge.relationship, target)


def _link_order(each: Link) -> tuple[object, ...]:
    ends = each.sender == each.receiver, each.sender, each.receiver
    return *ends, each.via, each.key, each.sent_at.path, each.sent_at.line, each.received_at.path, each.received_at.line


def _units_named(reader: SnapshotReader, written: str | None) -> Callable[[Unit], bool]:
    """All of a project, or else a service by one of its names. `visits` fits `visits-service`."""
    if written is None:
        return lambda unit: True
    if any(each.project == written for each in reader.snapshots):
        return lambda unit: unit.project == written
    name, _, project = written.partition("@")
    directory = joined_system(reader).directory
    units = [unit for unit in directory.named(name, "") or directory.alike(name, "") if project in ("", unit.project)]
    if len(units) != 1:
        raise _no_single_service(reader, written, units)
    return lambda unit: unit == units[0]


def _no_single_service(reader: SnapshotReader, written: str, units: list[Unit]) -> Unlinked:
    known = sorted({service.name for ports in joined_system(reader).ports.values() for service in ports.services})
    names = [f"{unit.name}@{unit.project}" for unit in units] or near_words(written, known)
    candidates, shown = [{"name": each, "symbol": each} for each in names], listed(f"`{each}`" for each in names)
    if units:
        return Unlinked(
            "ambiguous", written, f"`{written}` fits {len(units)} services: {shown}. Which one?", candidates
        )
    advice = f" Near names: {shown}." if names else ""
    return Unlinked("not_found", written, f"No service is named `{written}`.{advice}", candidates)


def _has_key(each: Link, key: str | None) -> bool:
    if key is None or key == each.key:
        return True
    if each.via == "grpc":
        return key in (each.key.lstrip("/"), each.key.rpartition(".")[2], each.key.rpartition("/")[2])
    if each.via != "http":
        return False
    (method, _, path), (served, _, url) = key.rpartition(" "), each.key.partition(" ")
    pattern = Pattern.parse(url, False)
    fits = Pattern.parse(path, False).parts == pattern.parts or pattern.fit(path) is not None
    return fits and path.startswith("/") and (not method or served in (method.upper(), "ANY"))


def link_columns(each: Link) -> dict[str, object]:
    columns: dict[str, object] = {"via": each.via, "key": each.key}
    for side, unit, place in (("from", each.sender, each.sent_at), ("to", each.receiver, each.received_at)):
        columns |= {f"{side}_service": unit.name, f"{side}_project": unit.project}
        columns |= {f"{side}_path": place.path, f"{side}_line": place.line or None}
    return columns | {"resolution": "inferred" if each.is_inferred else "exact"}


def link_chain(network: Network, each: Link) -> list[ChainEdge]:
    """From the sender, through the route or topic, to the code that receives."""

    def between(source: tuple[str, str], name: str, target: int | None, line: int) -> list[ChainEdge]:
        start = network.number(*source)
        arcs = () if start is None else network.outgoing(start, name)
        return [ChainEdge.of(network, arc._replace(lines=(line,))) for arc in arcs if arc.target == target][:1]

    middle = network.number(*each.edge[1])
    sender, receiver = (each.sender.project, each.sent_at.holder), (each.receiver.project, each.received_at.holder)
    first, second = ("PUBLISHES", "CONSUMES") if each.via == "queue" else (each.relationship, "HANDLES")
    chain = between(sender, first, middle, each.sent_at.line)
    handler = network.number(*receiver)
    if handler is not None and each.via != "library":
        vertex = network.vertices[handler]
        is_there = vertex.path == each.received_at.path
        chain += between(receiver, second, middle, each.received_at.line if is_there else vertex.start_line or 0)
    return chain


def _links_prose(links: Sequence[Link], asked: Links) -> str:
    if not links:
        return f"No {_sought(asked)} were found."
    places: dict[str, list[str]] = {}
    for each in links:
        pair = f"{each.sender.name} to {each.receiver.name} by {each.via}"
        places.setdefault(pair, []).append(f"{each.sent_at.path}:{each.sent_at.line}")
    lines = (f"{pair} ({listed(own, 1)})" for pair, own in places.items())
    return f"{counted(len(links), 'link')}: {listed(lines, 50)}."


def answer_within_limit(reader: SnapshotReader, hits: list[Hit], prose: str, caveats: list[Notice]) -> Answer:
    """Where the row limit cuts the hits, every project keeps one."""
    shown = cut(hits, reader.row_limit, lambda hit: Standing(hit.symbol.project))
    return answer_with(reader, shown, len(hits), prose, caveats)


def _sought(asked: Links) -> str:
    parts = (("from", asked.source), ("to", asked.to), ("for", asked.key))
    narrowed = "".join(f" {word} `{name}`" for word, name in parts if name)
    return f"{f'{asked.via} ' if asked.via else ''}service links{narrowed}"


SERVICE_LINKS = Analysis(
    "service_links",
    "Which service calls, publishes to or uses which, with the lines at both ends.",
    Links,
    service_links,
    lambda asked: f"List the {_sought(asked)}.",
)
