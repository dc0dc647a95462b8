"""Looks up what is no code, and so has no qualified name: routes, tables, topics, packages, services, projects."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from codewitness.analyses.symbols import Symbol
from codewitness.analyses.walking import step
from codewitness.graph.url_patterns import Pattern
from codewitness.graph.vocabulary import CODE, LABELS
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

RESOURCES = tuple(name for name in LABELS if name not in (*CODE, "Variable", "External", "EnvVar", "Folder"))

_REQUEST = re.compile(r"(?:(?P<method>[A-Za-z]+) +)?(?P<path>/\S*)")


def of_labels(reader: SnapshotReader, labels: Collection[str]) -> list[Symbol]:
    def collect() -> list[Symbol]:
        network = network_of(reader)
        return [Symbol.from_vertex(network, vertex) for vertex in network.labelled(*RESOURCES)]

    if set(labels).isdisjoint(RESOURCES):
        return []
    return [symbol for symbol in reader.cached("resources", collect) if symbol.label in labels]


def fits(reader: SnapshotReader, text: str, labels: Collection[str]) -> Iterator[list[Symbol]]:
    """Those that a text may name, a kind of fit at a time, closest first."""
    known = of_labels(reader, labels)
    yield [symbol for symbol in known if text in (symbol.name, f"{symbol.path}:{symbol.name}")]
    if request := _REQUEST.fullmatch(text):
        yield from _routes([symbol for symbol in known if symbol.label == "Route"], request["method"], request["path"])
    elif len(set(labels)) == 1 and (words := _words(text)):
        yield from _in_everyday_words(reader, known, text, words)


def _in_everyday_words(
    reader: SnapshotReader, known: list[Symbol], text: str, words: list[str]
) -> Iterator[list[Symbol]]:
    """Where the kind is certain, `user` may be the table `auth_users`, and `login` the route `POST /api/login`."""
    yield [
        hop.origin for hop in step(reader, known, ("HANDLES", "MAPS_TO"), backwards=True) if hop.reached.name == text
    ]
    yield [symbol for symbol in known if symbol.label == "Package" and re.split("[/:]", symbol.name)[-1] == text]
    yield [symbol for symbol in known if "".join(_words(symbol.name)) == "".join(words)]
    yield [symbol for symbol in known if symbol.label != "Package" and _words(symbol.name)[-len(words) :] == words]
    yield [symbol for symbol in known if symbol.label == "Route" and set(words) <= set(_words(symbol.name)[1:])]


def _words(name: str) -> list[str]:
    """Each in lower case and in the singular, and without a last word `service`."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=.)service$", "", name.lower()))
    return [re.sub("s$", "", re.sub("ies$", "y", word)) for word in words]


def _routes(routes: list[Symbol], method: str | None, path: str) -> Iterator[list[Symbol]]:
    """By their URL as it is declared, and else by a path that it matches."""
    urls = {}
    for route in routes:
        served, _, url = route.name.partition(" ")
        if method is None or served in (method.upper(), "ANY"):
            urls[route] = url
    yield [route for route, url in urls.items() if url == path]
    yield [route for route, url in urls.items() if _shape(url) == _shape(path)]
    yield [route for route, url in urls.items() if Pattern.parse(url, False).fit(path) is not None]
    # People leave out the prefix that a router is mounted at. The shortest one is the likeliest.
    prefixes = {_shape(url).removesuffix(_shape(path)) for url in urls.values() if _shape(url).endswith(_shape(path))}
    for prefix in sorted(prefixes, key=len) if _shape(path) else ():
        if "{}" not in prefix and sum(each.count("/") == prefix.count("/") for each in prefixes) == 1:
            yield [route for route, url in urls.items() if _shape(url) == prefix + _shape(path)]


def _shape(url: str) -> str:
    """The same, however a framework spells a parameter."""
    return re.sub(r"\{[^}]*\}|<[^>]*>|\[[^]]*\]|(?<=/):\w+", "{}", url).rstrip("/")
