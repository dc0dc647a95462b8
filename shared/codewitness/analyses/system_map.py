"""The services of a system, with all that each serves, asks of others and stores."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from codewitness.analyses import systems
from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.cutting import Standing, cut
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import ChainEdge, Hit, answer_with
from codewitness.analyses.symbols import Symbol, counted, listed
from codewitness.answer import Answer, Row
from codewitness.snapshot.network import Network, network_of

if TYPE_CHECKING:
    from codewitness.graph.links.directory import Directory
    from codewitness.snapshot.reader import SnapshotReader

_ROLES = {
    "PUBLISHES": "publishes",
    "CONSUMES": "consumes",
    "READS": "reads",
    "WRITES": "writes",
    "MAPS_TO": "maps",
}
_FACTS = ("Route", "Topic", "Table", "Package", "REQUESTS", *_ROLES)
_NO_RECEIVER = dict.fromkeys(("to_service", "to_project", "to_path", "to_line"))


def system_map(reader: SnapshotReader, arguments: Arguments) -> Answer:
    network, only = network_of(reader), Filter(reader, arguments.only)
    directory = systems.joined_system(reader).directory
    links = [each for each in systems.all_links(reader) if each.via != "queue" and each.sender != each.receiver]
    found = [*_services(network), *_routes(network, directory), *_topics_and_tables(network, directory)]
    for each in links:
        if (sender := network.number(each.sender.project, each.sent_at.holder)) is not None:
            role = "uses" if each.via == "library" else "requests"
            columns = _columns(each.sender.name, role, each.key, each.sent_at.line)
            columns |= {name: value for name, value in systems.link_columns(each).items() if name in _NO_RECEIVER}
            found.append(Hit(Symbol.from_vertex(network, sender), columns, systems.link_chain(network, each)))
    hits = sorted((hit for hit in found if only.keeps_symbol(hit.symbol)), key=_order)
    shown = cut(hits, reader.row_limit, lambda hit: Standing(hit.symbol.project, group=hit.columns["service"]))
    answer = answer_with(reader, shown, len(hits), _prose(hits), [*only.caveats, *systems.inference_caveats(links)])
    return only.gap_check().all_of(_FACTS).qualify(answer)


def _columns(service: str, role: str, key: str | None = None, line: int | None = None) -> Row:
    return {"service": service, "role": role, "key": key, "line": line, **_NO_RECEIVER}


def _services(network: Network) -> Iterator[Hit]:
    for vertex in network.labelled("Service"):
        service = Symbol.from_vertex(network, vertex)
        yield Hit(service, _columns(service.name, "service"), [])


def _routes(network: Network, directory: Directory) -> Iterator[Hit]:
    for vertex in network.labelled("Route"):
        route = Symbol.from_vertex(network, vertex)
        if not network.vertices[vertex].is_test:
            service = directory.unit_of(route.project, route.path or "").name
            yield Hit(route, _columns(service, "serves", route.name, route.start_line), [])


def _topics_and_tables(network: Network, directory: Directory) -> Iterator[Hit]:
    for vertex in network.labelled("Topic", "Table"):
        for arc in network.incoming(vertex, *_ROLES):
            if not network.vertices[arc.source].is_test:
                edge = ChainEdge.of(network, arc)
                service = directory.unit_of(edge.source.project, edge.path or "").name
                yield Hit(edge.source, _columns(service, _ROLES[arc.type], edge.target.name, edge.line), [edge])


def _order(hit: Hit) -> tuple[object, ...]:
    symbol, columns = hit.symbol, hit.columns
    return symbol.project, columns["service"], columns["role"], columns["key"] or "", symbol.place, columns["line"] or 0


def _prose(hits: list[Hit]) -> str:
    roles = Counter(hit.columns["role"] for hit in hits)
    services = {(hit.symbol.project, hit.columns["service"]) for hit in hits}
    topics = {hit.columns["key"] for hit in hits if hit.columns["role"] in ("publishes", "consumes")}
    tables = {
        (hit.symbol.project, hit.columns["key"]) for hit in hits if hit.columns["role"] in ("reads", "writes", "maps")
    }
    numbers = {
        "route": roles["serves"],
        "direct link": roles["requests"] + roles["uses"],
        "topic": len(topics),
        "table": len(tables),
    }
    contents = [counted(len(services), "service"), *(counted(count, noun) for noun, count in numbers.items() if count)]
    return f"Outside tests, the code has {listed(contents)}."


SYSTEM_MAP = Analysis(
    "system_map",
    "Each service with its routes, requests, topics and tables, and the lines of each.",
    Arguments,
    system_map,
    lambda _: "Map the services.",
    by_name_only=True,
)
