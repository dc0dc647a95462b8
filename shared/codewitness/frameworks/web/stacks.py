"""Works out which middleware runs before each route, and adds it to the graph."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from codewitness.frameworks.web.findings import ANY, Attached, Endpoint, Filter, Finding, Middleware, Mount, Selector
from codewitness.frameworks.web.reader import MAX_DEPTH
from codewitness.frameworks.web.table import Route, RouteTable, line_in_handler
from codewitness.graph.gaps import Gap
from codewitness.graph.url_patterns import HOLE, Pattern, joined
from codewitness.resolve.builder import GraphBuilder

_ARGUMENTS = re.compile(r"\([^()]*\)|<[^<>]*>$|:[^:].*")
_pattern = lru_cache(1024)(Pattern.parse)


class _Layer(NamedTuple):
    middleware: Middleware
    is_outermost: bool = False
    """Whether it is attached to the application itself, under no prefix."""


def add_middleware(
    graph: GraphBuilder, findings: list[Finding], table: RouteTable, service_of: Callable[[str], Hashable]
) -> None:
    stacks = _Stacks(findings, table, service_of)
    by_application: dict[Hashable, list[tuple[Route, list[_Layer]]]] = defaultdict(list)
    for route in table.routes:
        if not route.mounting.is_by_a_test:
            by_application[stacks.application(route)].append((route, stacks.before(route)))
    for middleware in stacks.global_middleware():
        _add_node(graph, middleware, is_global=True)
    for routes in by_application.values():
        served = [layers for route, layers in routes if not route.endpoint.in_test] or [[]]
        common = set.intersection(*({each.middleware for each in layers if each.is_outermost} for layers in served))
        for route, layers in routes:
            _add_stack(graph, route, [each.middleware for each in layers], common)
    for each in stacks.filters:
        if any(HOLE in selector.url for selector in (*each.only, *each.excluded)):
            reason = "only a run would tell which routes this holds for"
            graph.gap(Gap("runtime_value", each.place.path, each.place.line, reason, ("Middleware", "RUNS_BEFORE")))


def _add_stack(graph: GraphBuilder, route: Route, stack: list[Middleware], common: set[Middleware]) -> None:
    """What the framework runs for a route also counts as called by its handler."""
    for middleware in stack:
        node = _add_node(graph, middleware, is_global=middleware in common)
        if ("RUNS_BEFORE", node, route.id) not in graph.edges:
            graph.edge("RUNS_BEFORE", node, route.id, middleware.line)
    own = dict.fromkeys(each.text for each in stack if each not in common)
    graph.nodes[route.id].properties.setdefault("middleware", list(own))
    handler = route.endpoint.handler
    for used in (*(function for each in stack for function in each.runs), *route.endpoint.uses):
        if graph.has(handler) and graph.has(used) and ("CALLS", handler, used) not in graph.edges:
            graph.edge("CALLS", handler, used, line_in_handler(route.endpoint), "inferred")


def _add_node(graph: GraphBuilder, middleware: Middleware, *, is_global: bool) -> str:
    """One node stands for all that is written alike in a file."""
    text, path = middleware.text, middleware.path
    node = graph.node("Middleware", f"{path}:{text}", _name(text), qualified_name=text, path=path, is_global=is_global)
    if middleware.line:
        properties = graph.nodes[node].properties
        properties["start_line"] = min(middleware.line, properties.get("start_line", middleware.line))
    return node


def _name(text: str) -> str:
    """`isOwner` for `auth.isOwner('post')`."""
    plain = text
    while (shorter := _ARGUMENTS.sub("", plain)) != plain:
        plain = shorter
    return re.split(r"[.:]", plain.partition("(")[0])[-1] or text


class _Stacks:
    def __init__(self, findings: list[Finding], table: RouteTable, service_of: Callable[[str], Hashable]) -> None:
        self._routers, self._service_of = table.routers, cache(service_of)
        self._attached: dict[str, list[Attached]] = defaultdict(list)
        self._aliases: dict[str, list[Mount]] = defaultdict(list)
        for each in findings:
            if isinstance(each, Mount) and each.is_alias and not each.place.in_test:
                self._aliases[each.child].append(each)
        for each in findings:
            if isinstance(each, Attached):
                self._attach(each, 0)
        for attached in self._attached.values():
            attached.sort(key=lambda each: (each.place.path, each.place.position))
        filters = (each for each in findings if isinstance(each, Filter) and not each.place.in_test)
        self.filters = sorted(filters, key=lambda each: each.rank)

    def _attach(self, attached: Attached, depth: int) -> None:
        """What a function attaches to its parameter, its caller has attached to the argument."""
        self._attached[attached.router].append(attached)
        for mount in self._aliases.get(attached.router, ()) if not attached.groups and depth < MAX_DEPTH else ():
            prefix = joined(mount.prefix, attached.prefix)
            outer = replace(attached, router=mount.parent, place=mount.place, prefix=prefix, groups=mount.groups)
            if outer not in self._attached[mount.parent]:
                self._attach(outer, depth + 1)

    def application(self, route: Route) -> Hashable:
        """Controllers are mounted on none, so their service stands for it."""
        root = route.mounting.routers[0]
        return root if self._routers.is_application(root) else self._service_of(route.endpoint.path)

    def global_middleware(self) -> Iterator[Middleware]:
        """It may run before no known route, as an error handler does."""
        for each in self.filters:
            yield from each.middleware if _is_for_all(each) else ()
        for key, attached in self._attached.items():
            if self._routers.is_application(key) and self._routers.mountings(key)[0].routers == (key,):
                plain = (each for each in attached if _is_everywhere(each) and not each.groups)
                yield from (middleware for each in plain if not each.place.in_test for middleware in each.middleware)

    def before(self, route: Route) -> list[_Layer]:
        """From the outside in."""
        mounting, endpoint = route.mounting, route.endpoint
        url = joined(mounting.prefix, endpoint.url)
        found = list(self._filtered(route, url))
        steps: list[Mount | Endpoint] = [*mounting.mounts, endpoint]
        is_outermost = self._routers.is_application(mounting.routers[0])
        for key, prefix, step in zip(mounting.routers, (*mounting.outer_prefixes, mounting.prefix), steps, strict=True):
            for each in self._attached.get(key, ()):
                if _precedes(each, step) and (_is_everywhere(each) or _is_under(url, joined(prefix, each.prefix))):
                    found += (_Layer(one, is_outermost and _is_everywhere(each)) for one in each.middleware)
            found += map(_Layer, step.middleware)
            is_outermost &= isinstance(step, Mount) and step.is_alias and not step.prefix
        return found

    def _filtered(self, route: Route, url: str) -> Iterator[_Layer]:
        framework, service = self._routers.framework(route.mounting).name, self._service_of(route.endpoint.path)
        for each in self.filters:
            if not framework.startswith(each.framework) or self._service_of(each.place.path) != service:
                continue
            is_selected = any(_selects(one, route, url) for one in each.only)
            if is_selected and not any(_selects(one, route, url) for one in each.excluded):
                yield from (_Layer(one, _is_for_all(each)) for one in each.middleware)
                if each.rank:
                    return


def _is_for_all(given: Filter) -> bool:
    return given.only == (Selector(),) and not (given.excluded or given.rank)


def _is_everywhere(attached: Attached) -> bool:
    return not attached.prefix.strip("/*")


def _is_under(url: str, prefix: str) -> bool:
    return _pattern(prefix.rstrip("*"), True).fit(url) is not None or url.startswith(prefix.rstrip("/") + "/")


def _selects(selector: Selector, route: Route, url: str) -> bool:
    is_target = selector.target in ("", route.endpoint.target, *route.mounting.routers)
    fits = _pattern(selector.url, False).fit(url) is not None
    return is_target and fits and selector.method in (ANY, route.endpoint.method)


def _precedes(attached: Attached, step: Mount | Endpoint) -> bool:
    """Whether middleware is on a router by the time that a route or another router is added to it."""
    place, depth = attached.place, len(attached.groups)
    if place.path != step.place.path:
        # The file that sets a router up runs first. Its groups are known to others only by their prefixes.
        return not place.in_test and not (attached.groups and _is_everywhere(attached))
    if step.groups[:depth] != attached.groups:
        return False
    if isinstance(step, Mount) and step.is_alias and step.place == place:
        # It came from there, where its own position counts.
        return False
    # A group takes its parent's middleware when it is made.
    return not attached.is_ordered or place.position <= (*step.groups, step.place.position)[depth]
