"""Puts each endpoint under the prefixes of its routers, and makes it a route."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from codewitness.frameworks.web.findings import (
    ANY,
    Endpoint,
    Finding,
    Framework,
    Mount,
    Place,
    Router,
    Unread,
)
from codewitness.frameworks.web.reader import MAX_DEPTH
from codewitness.frameworks.web.roots import Roots
from codewitness.graph.gaps import Cause, Gap
from codewitness.graph.url_patterns import HOLE, Candidate, Pattern, joined, picked
from codewitness.resolve.builder import GraphBuilder

_MAX_PREFIXES = 16
"""A router that is mounted in more ways than this gets routes for the first of them."""
_UNKNOWN_PART = "{?}"
_HIDDEN = ("Route", "HANDLES", "REQUESTS")


class Mounting(NamedTuple):
    """One way to reach a router."""

    prefix: str
    routers: tuple[str, ...]
    """From the outermost to itself."""
    mounts: tuple[Mount, ...] = ()
    outer_prefixes: tuple[str, ...] = ()
    """Those of all but the last of the routers."""

    @property
    def is_by_a_test(self) -> bool:
        return any(each.place.in_test for each in self.mounts)

    @property
    def within(self) -> frozenset[str]:
        """The functions that mount it."""
        return frozenset(each.place.within for each in self.mounts)


class Route(NamedTuple):
    id: str
    url: str
    endpoint: Endpoint
    pattern: Pattern
    mounting: Mounting
    serves_head: bool
    turn: int = 0
    """Its place among its application's routes, where the framework picks the first that fits."""

    def takes(self, method: str) -> bool:
        own = self.endpoint.method
        return own in (method, ANY) or (self.serves_head and (method, own) == ("HEAD", "GET"))

    def serves(self, method: str, path: str) -> bool:
        return self.takes(method) and self.pattern.fit(path) is not None


def dispatch(serving: list[Route], method: str, path: str) -> list[Route]:
    """Of routes that all serve a request, those that their frameworks would pick."""

    def best(routes: list[Route], *, in_order: bool) -> list[Route]:
        candidates = [
            Candidate(
                each.pattern, each.turn if in_order else 0, each.endpoint.method == method, each.endpoint.is_constrained
            )
            for each in routes
        ]
        return [routes[place] for place in picked(candidates, path)]

    applications: dict[str, list[Route]] = defaultdict(list)
    for route in serving:
        applications[route.mounting.routers[0]].append(route)
    return best([route for each in applications.values() for route in best(each, in_order=True)], in_order=False)


class Routers:
    def __init__(self, findings: list[Finding]) -> None:
        self.declared: dict[str, Router] = {}
        self.crowded: set[str] = set()
        """Those with more mountings than are kept."""
        self._mounts: dict[str, list[Mount]] = defaultdict(list)
        self._known: dict[str, list[Mounting]] = {}
        for each in findings:
            if isinstance(each, Router):
                known = self.declared.get(each.key)
                if known is None or each.prefix or (each.is_application and not known.prefix):
                    self.declared[each.key] = each
            elif isinstance(each, Mount):
                self._mounts[each.child].append(each)

    def is_application(self, key: str) -> bool:
        return key in self.declared and self.declared[key].is_application

    def framework(self, mounting: Mounting) -> Framework:
        return next(self.declared[key].framework for key in reversed(mounting.routers) if key in self.declared)

    def mountings(self, key: str, depth: int = 0) -> list[Mounting]:
        """Empty for a key that never proved to be a router."""
        if key in self._known or depth > 2 * MAX_DEPTH:
            return self._known.get(key, [])
        self._known[key] = []
        own = self.declared[key].prefix if key in self.declared else ""
        found = [
            Mounting(
                joined(joined(outer.prefix, mount.prefix), "" if mount.replaces else own),
                (*outer.routers, key),
                (*outer.mounts, mount),
                (*outer.outer_prefixes, outer.prefix),
            )
            for mount in self._mounts.get(key, ())
            for outer in self.mountings(mount.parent, depth + 1)
        ]
        found = _trusted(list(dict.fromkeys(found)))
        if key in self.declared and not found:
            found = [Mounting(own, (key,))]
        # What tests mount must not crowd out what the application does.
        found.sort(key=lambda each: each.is_by_a_test)
        kept_prefixes = {each.prefix for each in found[:_MAX_PREFIXES]}
        if any(each.prefix not in kept_prefixes for each in found):
            self.crowded.add(key)
        if key in self.declared and all(each.is_by_a_test for each in found) and not self.declared[key].needs_parent:
            found.insert(0, Mounting(own, (key,)))
        self._known[key] = found[:_MAX_PREFIXES]
        return self._known[key]


def _trusted(found: list[Mounting]) -> list[Mounting]:
    sure = [each for each in found if not each.mounts[-1].is_guess]
    if any(not each.is_by_a_test for each in sure) or len({each.prefix for each in found}) > 1:
        return sure
    return found


class RouteTable(NamedTuple):
    routes: list[Route]
    routers: Routers


def add_routes(graph: GraphBuilder, findings: list[Finding]) -> RouteTable:
    routers = Routers(findings)
    maker = _RouteMaker(graph, routers, Roots(findings, graph.manifests))
    endpoints = sorted(
        (each for each in findings if isinstance(each, Endpoint)), key=lambda each: (each.path, each.line)
    )
    routes = [route for endpoint in endpoints for route in maker.routes(endpoint)]
    for each in findings:
        if isinstance(each, Unread) and (mountings := routers.mountings(each.router)):
            name = routers.framework(mountings[0]).name
            _gap(graph, "runtime_value", each.place, f"only a run would tell which {name} routes are added here")
    return RouteTable(_in_turns(routes, routers), routers)


class _RouteMaker:
    def __init__(self, graph: GraphBuilder, routers: Routers, roots: Roots) -> None:
        self._graph, self._routers, self._roots = graph, routers, roots
        self._seen = Counter[str]()
        self._admitted: set[tuple[str, str]] = set()

    def routes(self, endpoint: Endpoint) -> Iterator[Route]:
        mountings = self._routers.mountings(endpoint.router)
        self._admit_mounts(endpoint, mountings)
        is_mounted_outside_tests = not all(each.is_by_a_test for each in mountings)
        ids: dict[str, str] = {}
        for mounting in mountings:
            framework = self._routers.framework(mounting)
            if settings := self._roots.moved_by(framework.name, endpoint, mounting.prefix):
                self._admit(endpoint, f"a profile in {settings} gives these {framework.name} routes other addresses")
            for url in self._roots.urls(framework.name, endpoint, joined(mounting.prefix, endpoint.url)):
                if url not in ids:
                    is_test = endpoint.in_test or (mounting.is_by_a_test and is_mounted_outside_tests)
                    ids[url] = self._add_route(endpoint, framework, url, is_test=is_test)
                pattern = Pattern.parse(url, endpoint.is_subtree)
                serves_head = framework.serves_head and not endpoint.refuses_head
                yield Route(ids[url], url, endpoint, pattern, mounting, serves_head)

    def _admit(self, endpoint: Endpoint, reason: str, cause: Cause = "runtime_value") -> None:
        """Once for a router, at its first route."""
        if (endpoint.router, reason) not in self._admitted:
            self._admitted.add((endpoint.router, reason))
            _gap(self._graph, cause, endpoint.place, reason)

    def _admit_mounts(self, endpoint: Endpoint, mountings: list[Mounting]) -> None:
        routers = self._routers
        # Except in Python, a client's request may look just like a route.
        may_be_route = bool(routers.declared) or endpoint.path.endswith(".py")
        if not mountings and may_be_route and (endpoint.handler or endpoint.url.startswith("/")):
            self._admit(endpoint, "routes may be added here, to a router that was not traced to its application")
        elif mountings and all(self._lacks_parent(each.routers[0], endpoint.path) for each in mountings):
            name = routers.framework(mountings[0]).name
            self._admit(endpoint, f"where these {name} routes are mounted was not found, so they may lack a prefix")
        elif any(routers.crowded.intersection(each.routers) for each in mountings):
            self._admit(endpoint, f"these routes are mounted in more than {_MAX_PREFIXES} ways")

    def _lacks_parent(self, key: str, path: str) -> bool:
        router = self._routers.declared[key]
        return router.needs_parent or (key.endswith("/urlpatterns") and self._roots.is_left_out(key, path))

    def _add_route(self, endpoint: Endpoint, framework: Framework, url: str, *, is_test: bool) -> str:
        graph = self._graph
        if HOLE in url and not is_test:
            self._admit(endpoint, f"only a run would tell the whole address of these {framework.name} routes")
        url = re.sub(f"{HOLE}+", _UNKNOWN_PART, url)
        name = f"{endpoint.method} {url}"
        key = f"{endpoint.path}:{name}"
        self._seen[key] += 1
        if self._seen[key] > 1:
            key += f"#{self._seen[key]}"
        place = {"path": endpoint.path, "start_line": endpoint.line, "is_test": is_test}
        route = graph.node("Route", key, name, method=endpoint.method, url=url, **place)
        if endpoint.handler and graph.has(endpoint.handler):
            graph.edge("HANDLES", endpoint.handler, route, line_in_handler(endpoint))
        return route


def line_in_handler(endpoint: Endpoint) -> int:
    """An edge's lines are those of its source's file."""
    return endpoint.line if endpoint.handler.startswith(f"Function:{endpoint.path}:") else 0


def _gap(graph: GraphBuilder, cause: Cause, place: Place, reason: str) -> None:
    if not place.in_test:
        graph.gap(Gap(cause, place.path, place.line, reason, _HIDDEN))


def _in_turns(routes: list[Route], routers: Routers) -> list[Route]:
    """Numbers the routes. Where several files add to one router, their order is not known, and they share a turn."""
    paths: dict[str, set[str]] = defaultdict(set)
    steps = []
    for route in routes:
        places = [*(each.place for each in route.mounting.mounts), route.endpoint.place]
        steps.append(list(zip(route.mounting.routers, places, strict=True)))
        for key, place in steps[-1]:
            if not place.in_test:
                paths[key].add(place.path)
    orders = []
    for route, way in zip(routes, steps, strict=True):
        known = next((count for count, (key, _) in enumerate(way) if len(paths[key]) > 1), len(way))
        is_ordered = routers.framework(route.mounting).is_ordered
        orders.append(tuple(place.position for _, place in way[:known]) if is_ordered else ())
    turns = {order: turn for turn, order in enumerate(sorted({(), *orders}))}
    return [route._replace(turn=turns[order]) for route, order in zip(routes, orders, strict=True)]
