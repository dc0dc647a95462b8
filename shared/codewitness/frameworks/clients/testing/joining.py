"""Finds the route that each of a test's requests reaches."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from posixpath import commonpath, dirname

from codewitness.frameworks.clients.testing.reader import LocalRequest
from codewitness.frameworks.terms import HOLE
from codewitness.frameworks.web.table import Route, Routers, RouteTable, dispatch
from codewitness.graph.gaps import Gap
from codewitness.graph.links.address import Address
from codewitness.graph.url_patterns import segments
from codewitness.resolve.builder import GraphBuilder
from codewitness.text.names import NAME


class Routes:
    """Finds the few routes that a request might reach. Trying all would take a time of requests times routes."""

    def __init__(self, routes: list[Route]) -> None:
        self._routes = routes
        self._literals = [route.pattern.literals for route in routes]
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.named: dict[str, list[Route]] = defaultdict(list)
        for place, route in enumerate(routes):
            self.named[route.endpoint.name].append(route)
            endpoint, mounting, start = route.endpoint, route.mounting, route.pattern.start
            # A route in test code is out of reach unless it has one of these in common with the request.
            ties = (endpoint.within, *mounting.within, *mounting.routers, endpoint.path, dirname(endpoint.path))
            for tie in ties if endpoint.in_test else ("",):
                self._places[start, tie].append(place)

    def near(self, request: LocalRequest, path: str) -> Iterator[Route]:
        """Those whose fixed segments the path has."""
        given = segments(path)
        return (
            self._routes[place] for place in self._starting(request, given) if self._literals[place].issubset(given)
        )

    def possible(self, request: LocalRequest) -> list[Route]:
        """Those that an address which is known in part may turn out to be, by any method. Empty if any may."""
        path = _path(request) or ""
        given = segments(path)
        if not given or HOLE in given[0] or "=" in path:
            return []
        routes = (self._routes[place] for place in self._starting(request, given))
        return [route for route in routes if route.pattern.may_fit(path)]

    def _starting(self, request: LocalRequest, given: list[str]) -> Iterator[int]:
        """The places of those that start with the same segment, then of those that start with a parameter."""
        folders = accumulate(request.path.split("/"), "{}/{}".format)
        ties = {"", request.application, *request.within, *folders}
        for start in dict.fromkeys([*given[:1], ""]):
            yield from sorted({place for tie in ties for place in self._places.get((start, tie), ())})


def join(graph: GraphBuilder, requests: list[LocalRequest], table: RouteTable) -> set[tuple[str, int]]:
    """Gives the path and line of each request that reached a route."""
    routes, reached = Routes(table.routes), set()
    for request in requests:
        target = _named(request, routes) if request.name else _target(request, routes, table.routers)
        if target is None and request.is_test_client and table.routes and HOLE in request.url + request.method:
            graph.gap(_unmatched(request, routes.possible(request)))
        elif target is not None:
            graph.edge("REQUESTS", request.caller, target.id, request.line)
            reached.add((request.path, request.line))
    return reached


def _unmatched(request: LocalRequest, possible: list[Route]) -> Gap:
    """A gap names a route by its last word."""
    words = {NAME.findall(f"{route.endpoint.method} {route.url}")[-1] for route in possible}
    reason, names = "only a run would tell which route a test requests here", tuple(sorted(words)) or ("*",)
    return Gap("runtime_value", request.path, request.line, reason, ("REQUESTS",), names, holder=request.caller)


def _named(request: LocalRequest, routes: Routes) -> Route | None:
    """Django's namespaces are most often the names of the apps' folders, which tell namesakes apart."""
    *namespaces, name = request.name.split(":")
    found = [each for each in routes.named.get(name, ()) if each.takes(request.method)]
    if len({each.endpoint.path for each in found}) > 1:
        found = [each for each in found if set(namespaces) & set(each.endpoint.path.split("/"))]
    return found[0] if len({each.endpoint.handler or each.id for each in found}) == 1 else None


def _target(request: LocalRequest, routes: Routes, routers: Routers) -> Route | None:
    """The best route, unless one of another application is as good."""
    path = _path(request)
    if path is None:
        return None
    ranked = [
        (standing, route)
        for route in routes.near(request, path)
        if route.serves(request.method, path) and (standing := _standing(request, route, routers)) is not None
    ]
    if not ranked:
        return None
    top = max(rank for rank, _ in ranked)
    best = dispatch([route for rank, route in ranked if rank == top], request.method, path)
    return _settled(request, best)


def _settled(request: LocalRequest, best: list[Route]) -> Route | None:
    if len({route.mounting.routers[0] for route in best}) > 1 and request.is_test_client:
        nearest = max(_nearness(request, route) for route in best)
        best = [route for route in best if _nearness(request, route) == nearest]
    is_settled = len({route.id for route in best}) == 1 or len({route.mounting.routers for route in best}) == 1
    return best[0] if is_settled else None


def _path(request: LocalRequest) -> str | None:
    address = Address.parse(request.url)
    if request.url.startswith(HOLE):
        return None
    return address.path if request.is_test_client or address.is_local else None


def _standing(request: LocalRequest, route: Route, routers: Routers) -> tuple[bool, bool] | None:
    """Whether the route is the requesting function's own, and its application's. None if it is out of reach."""
    endpoint, mounting = route.endpoint, route.mounting
    is_own = endpoint.within in request.within or not mounting.within.isdisjoint(request.within)
    is_same = request.application in mounting.routers
    if is_own:
        return True, is_same
    if routers.is_application(request.application) and routers.is_application(mounting.routers[0]) and not is_same:
        return None
    if endpoint.in_test and not _is_shared(route, request, is_same):
        return None
    return False, is_same


def _is_shared(route: Route, request: LocalRequest, is_same_application: bool) -> bool:
    """Whether a route in test code serves a test other than the one that declares it."""
    endpoint = route.endpoint
    if not request.is_test_client or _is_test_function(endpoint.within):
        return False
    if is_same_application or endpoint.path == request.path:
        return True
    # Test folders hold many URL configurations, and one that takes any URL would claim the others' requests.
    folder = endpoint.path.rpartition("/")[0]
    is_above = endpoint.within.startswith("Module:") and (not folder or request.path.startswith(f"{folder}/"))
    return is_above and not route.pattern.is_all_parameters


@lru_cache(maxsize=4096)
def _is_test_function(key: str) -> bool:
    return "@" in key or (key.startswith("Function:") and bool(re.search(r"(^|\.)[tT]est", key.rpartition(":")[2])))


def _nearness(request: LocalRequest, route: Route) -> int:
    return len(commonpath([request.path, route.endpoint.path]))
