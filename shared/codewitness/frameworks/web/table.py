"""Puts each endpoint under the prefixes of its routers."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from codewitness.frameworks.terms import HOLE
from codewitness.frameworks.web.findings import ANY, Endpoint, Finding, Mount, Router
from codewitness.frameworks.web.reader import MAX_DEPTH
from codewitness.graph.url_patterns import Pattern, joined
from codewitness.resolve.builder import GraphBuilder

_MAX_PREFIXES = 16
"""A router that is mounted in more ways than this gets routes for the first of them."""
_UNKNOWN_PART = "{?}"


class Mounting(NamedTuple):
    """One way to reach a router."""

    prefix: str
    routers: tuple[str, ...]
    """From the outermost to itself."""
    within: frozenset[str]
    """The functions that mount it."""


class Route(NamedTuple):
    id: str
    endpoint: Endpoint
    pattern: Pattern
    mounting: Mounting

    def serves(self, method: str, path: str) -> bool:
        return self.endpoint.method in (method, ANY) and self.pattern.fit(path) is not None


def dispatch(serving: list[Route], method: str, path: str) -> list[Route]:
    """Of routes that all serve a request, those that their frameworks would pick."""
    ranked = [((route.pattern.fit(path) or (), route.endpoint.method == method), route) for route in serving]
    top = max(rank for rank, _ in ranked)
    return [route for rank, route in ranked if rank == top]


class Routers:
    def __init__(self, findings: list[Finding]) -> None:
        self._declared: dict[str, Router] = {}
        self._mounts: dict[str, list[Mount]] = defaultdict(list)
        self._known: dict[str, list[Mounting]] = {}
        for each in findings:
            if isinstance(each, Router) and (each.key not in self._declared or each.prefix or each.is_application):
                self._declared[each.key] = each
            elif isinstance(each, Mount):
                self._mounts[each.child].append(each)

    def is_application(self, key: str) -> bool:
        return key in self._declared and self._declared[key].is_application

    def mountings(self, key: str, depth: int = 0) -> list[Mounting]:
        """Empty for a key that never proved to be a router."""
        if key in self._known or depth > MAX_DEPTH:
            return self._known.get(key, [])
        self._known[key] = []
        own = self._declared[key].prefix if key in self._declared else ""
        found = [
            Mounting(
                joined(joined(outer.prefix, mount.prefix), "" if mount.replaces else own),
                (*outer.routers, key),
                outer.within | {mount.within},
            )
            for mount in self._mounts.get(key, ())
            for outer in self.mountings(mount.parent, depth + 1)
        ]
        if not found and key in self._declared:
            found = [Mounting(own, (key,), frozenset())]
        self._known[key] = list(dict.fromkeys(found))[:_MAX_PREFIXES]
        return self._known[key]


class RouteTable(NamedTuple):
    routes: list[Route]
    routers: Routers


def add_routes(graph: GraphBuilder, findings: list[Finding]) -> RouteTable:
    routers = Routers(findings)
    return RouteTable(_add_routes(graph, routers, [each for each in findings if isinstance(each, Endpoint)]), routers)


def _add_routes(graph: GraphBuilder, routers: Routers, endpoints: list[Endpoint]) -> list[Route]:
    routes, seen = [], Counter[str]()
    for endpoint in sorted(endpoints, key=lambda each: (each.path, each.line)):
        ids: dict[str, str] = {}
        for mounting in routers.mountings(endpoint.router):
            url = "/" + joined(mounting.prefix, endpoint.url).lstrip("/")
            if url not in ids:
                ids[url] = _add_route(graph, endpoint, re.sub(f"{HOLE}+", _UNKNOWN_PART, url), seen)
            routes.append(Route(ids[url], endpoint, Pattern.parse(url, endpoint.is_subtree), mounting))
    return routes


def _add_route(graph: GraphBuilder, endpoint: Endpoint, url: str, seen: Counter[str]) -> str:
    name = f"{endpoint.method} {url}"
    key = f"{endpoint.path}:{name}"
    seen[key] += 1
    key += f"#{seen[key]}" * (seen[key] > 1)
    route = graph.node(
        "Route", key, name, method=endpoint.method, url=url, path=endpoint.path, start_line=endpoint.line
    )
    if endpoint.handler and graph.has(endpoint.handler):
        graph.edge("HANDLES", endpoint.handler, route)
    return route
