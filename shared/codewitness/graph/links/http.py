"""Finds the service and the route that each HTTP request reaches."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from codewitness.graph.gaps import Gap
from codewitness.graph.links.address import Address
from codewitness.graph.links.directory import Directory, gist, internal_name, words
from codewitness.graph.links.link import Doubt, Link, Unit, unread_link
from codewitness.graph.ports import GRPC, Blank, Endpoint, Place, Ports, Proxy, Request, Text, with_placeholders
from codewitness.graph.url_patterns import HOLE, Candidate, Pattern, joined, picked, segments

_UNTELLING = frozenset(
    """
    addr address api app axios back backend base bff client config default domain end endpoint env expo full gateway get
    host hostname http https instance internal location name next ng nuxt origin path port prefix public react remote
    request rest root server service svc target template uri url v vite vue web
    """.split()  # noqa: SIM905
)
_EVERYWHERE = frozenset({"api", "health", "healthz", "healthcheck", "ready", "readyz", "live", "metrics", "ping"})
"""Segments that so many services have that they point to none."""
_MAX_PROXIES = 3
_MAX_HIDDEN_SEGMENTS = 3


class _Served(NamedTuple):
    unit: Unit
    endpoint: Endpoint
    pattern: Pattern


class _Reached(NamedTuple):
    unit: Unit
    endpoint: Endpoint | None
    path: str
    is_inferred: bool = False

    @property
    def url(self) -> str:
        return self.endpoint.url if self.endpoint else ""


class Requests:
    def __init__(self, ports: Mapping[str, Ports], directory: Directory) -> None:
        self._ports = ports
        self._directory = directory
        self._served: dict[Unit, list[_Served]] = defaultdict(list)
        self._by_segment: dict[str, list[_Served]] = defaultdict(list)
        """Each route under the last fixed segment of its URL. Trying all would take requests times routes."""
        self._unread_gateway = min((path for own in ports.values() for path in own.unread_gateways), default="")
        for project, own in ports.items():
            for endpoint in own.endpoints:
                if endpoint.method != GRPC:
                    self._serve(directory.unit_of(project, endpoint.place.path), endpoint)

    def _serve(self, unit: Unit, endpoint: Endpoint) -> None:
        url = endpoint.url.lower() if _ignores_case(endpoint) else endpoint.url
        served = _Served(unit, endpoint, Pattern.parse(url, endpoint.is_subtree))
        self._served[unit].append(served)
        fixed = [part for part in segments(url) if part in served.pattern.literals]
        self._by_segment[fixed[-1].lower() if fixed else ""].append(served)

    def join(self) -> Iterator[Link | Doubt]:
        for project, own in self._ports.items():
            for request in own.requests:
                yield from self._send(request, self._directory.unit_of(project, request.place.path))

    def _send(self, request: Request, sender: Unit) -> Iterator[Link | Doubt]:
        readings = [Address.parse(url) for url in self._directory.readings(request.url, sender)]
        addresses = [each for each in readings if each.host != HOLE] or readings
        attempts = [self._reach(request, sender, address) for address in addresses]
        found = max(attempts, key=lambda attempt: (any(each.endpoint for each in attempt), bool(attempt)))
        if not request.method:
            found = [each._replace(endpoint=None) for each in found]
        if len(found) == 1:
            yield _link(request, sender, found[0])
        if request.is_test:
            return
        gap = _gap_of(request, addresses[0], found, self._unread_gateway)
        if gap := gap or (None if found else self._near_miss(request, sender, addresses[0])):
            yield Doubt(sender.project, gap)

    def _near_miss(self, request: Request, sender: Unit, address: Address) -> Gap | None:
        """A service may have a name, or stand behind a prefix, that none of the files gives."""
        parts = segments(address.path)
        paths = ["/" + "/".join(parts[hidden:]) for hidden in range(_MAX_HIDDEN_SEGMENTS + 1)]
        found = [each for path in paths for each in _dispatch(self._near(path), request.method, path)]
        found += self._under_prefix(request.method, address.path)
        found = [each for each in found if _is_telling(each.url) and (each.unit != sender or not address.host)]
        if not found:
            return None
        reason = f"{found[0].unit.name} serves {found[0].url}, but nothing says that this request goes there"
        return unread_link(request.place, reason, [each.endpoint for each in found if each.endpoint])

    def _reach(self, request: Request, sender: Unit, address: Address) -> list[_Reached]:
        if address.host == HOLE:
            return self._by_name_of_base(request, sender, address.path)
        if address.is_local:
            return self._nearby(request.method, sender, address)
        return self._at_host(request.method, sender.project, address, 0)

    def _at_host(self, method: str, project: str, address: Address, hops: int) -> list[_Reached]:
        name, path = internal_name(address.host), address.path
        if name is None:
            return self._through_gateways(method, path, address.host, hops) or self._by_first_label(
                method, project, address
            )
        if units := self._directory.at_host(name, project):
            reached = [each for unit in units for each in self._deliver(method, unit, path, hops)]
            return _with_routes(reached) or reached
        in_folder = [each for each in self._near(path) if name in _folders(each.endpoint)]
        alike = self._directory.alike(name, project)
        return _dispatch(in_folder, method, path) or _with_routes(
            each for unit in alike for each in self._deliver(method, unit, path, hops)
        )

    def _by_first_label(self, method: str, project: str, address: Address) -> list[_Reached]:
        """As in `stock.production` and `stock.internal.example.com`."""
        label = address.host.partition(".")[0]
        units = [] if label in _UNTELLING else self._directory.named(label, project)
        found = _dispatch([each for each in self._near(address.path) if each.unit in units], method, address.path)
        return [each._replace(is_inferred=True) for each in found if _is_telling(each.url)]

    def _deliver(self, method: str, unit: Unit, path: str, hops: int = 0) -> list[_Reached]:
        """Where a request ends up that arrives at a service, which may be a gateway."""
        own = [each for each in self._near(path) if each.unit == unit]
        return (
            _dispatch([each for each in own if not each.pattern.is_all_parameters], method, path)
            or self._forward(method, unit, self._directory.proxies.get(unit, []), path, hops)
            or _dispatch(own, method, path)
            or self._within_context(method, unit, path)
            or [_Reached(unit, None, path)]
        )

    def _within_context(self, method: str, unit: Unit, path: str) -> list[_Reached]:
        context, whole = self._directory.context_path(unit), f"/{path.lstrip('/')}"
        if not context or not f"{whole}/".startswith(f"{context}/"):
            return []
        inner = whole.removeprefix(context)
        return _dispatch([each for each in self._near(inner) if each.unit == unit], method, inner)

    def _forward(self, method: str, gateway: Unit, proxies: list[Proxy], path: str, hops: int = 0) -> list[_Reached]:
        given = segments(path)
        fitting = [each for each in proxies if given[: len(segments(each.prefix))] == segments(each.prefix)]
        if not fitting or hops >= _MAX_PROXIES:
            return []
        # Each profile of a gateway may have its own rule for a prefix.
        longest = max(len(segments(each.prefix)) for each in fitting)
        targets = dict.fromkeys(each.target for each in fitting if len(segments(each.prefix)) == longest)
        for target in (one for each in targets for one in self._directory.readings(with_placeholders(each), gateway)):
            address = Address.parse(joined(target, "/".join(given[longest:])))
            if address.is_local:
                found = self._on_this_machine(method, gateway.project, address, hops + 1)
            else:
                found = self._at_host(method, gateway.project, address, hops + 1)
            if found:
                return found
        return []

    def _on_this_machine(self, method: str, project: str, address: Address, hops: int = 0) -> list[_Reached]:
        units = self._directory.listening_on(address.port, project)
        listening = [each for unit in units for each in self._deliver(method, unit, address.path, hops)]
        return _with_routes(listening) or self._anywhere(method, project, address.path, hops)

    def _nearby(self, method: str, sender: Unit, address: Address) -> list[_Reached]:
        """A relative URL goes back to where the page came from, and a local one to any service of this machine."""
        if not address.host:
            own = self._deliver(method, sender, address.path)
            if own[0].endpoint or own[0].unit != sender:
                return own
        return self._on_this_machine(method, sender.project, address)

    def _anywhere(self, method: str, project: str, path: str, hops: int = 0) -> list[_Reached]:
        """The routes that a path fits, directly or through a gateway. The project's own come first."""
        candidates = [each for each in self._near(path) if not each.pattern.is_all_parameters]
        # What a gateway has sent on would come back to it for ever.
        found = _dispatch(candidates, method, path) + ([] if hops else self._through_gateways(method, path))
        own = [each for each in found if each.unit.project == project]
        return _distinct(own or [each._replace(is_inferred=True) for each in found if _is_spelt_out(path, each)])

    def _through_gateways(self, method: str, path: str, host: str = "", hops: int = 0) -> list[_Reached]:
        """Through any of them, or those that answer to a public name."""
        found = []
        for unit, proxies in self._directory.proxies.items():
            found += self._forward(method, unit, [each for each in proxies if host in ("", each.host)], path, hops)
        return _distinct(_with_routes(found))

    def _by_name_of_base(self, request: Request, sender: Unit, path: str) -> list[_Reached]:
        """With no address, the path must fit another service, and the base's name must not point elsewhere."""
        if not path or path.startswith(HOLE):
            return []
        telling = _telling_words(request.url)
        named = [unit for unit in self._served if telling and unit != sender and self._is_named(unit, telling)]
        found = self._among(request.method, named, path) if named else self._by_path(request, sender, path, telling)
        return [each._replace(is_inferred=True) for each in _distinct(found)]

    def _among(self, method: str, units: list[Unit], path: str) -> list[_Reached]:
        found = _with_routes(each for unit in units for each in self._deliver(method, unit, path))
        return found or [each for each in self._under_prefix(method, path) if each.unit in units]

    def _by_path(self, request: Request, sender: Unit, path: str, telling: list[str]) -> list[_Reached]:
        if not _is_telling(path):
            return []
        found = self._anywhere(request.method, sender.project, path) or self._under_prefix(request.method, path)
        if not all(word.removesuffix("s") in path.lower() for word in telling):
            found = [each for each in found if len(_telling_segments(each.url)) > 1]
        return [each for each in found if each.unit != sender or _is_script(request, each)]

    def _is_named(self, unit: Unit, telling: list[str]) -> bool:
        """Whether the service's name is among the words, or they are how its name ends."""
        phrases = {gist("-".join(telling[i:j])) for i in range(len(telling)) for j in range(i + 1, len(telling) + 1)}
        whole = gist("-".join(telling))
        names = [gist(name) for name in self._directory.names_of(unit)]
        return any(name in phrases or (len(whole) > 3 and name.endswith(whole)) for name in names)

    def _under_prefix(self, method: str, path: str) -> list[_Reached]:
        """A base that is not known may end in a prefix such as `/api/v1`."""
        found: list[_Reached] = []
        for served in self._near(path):
            parts = segments(served.endpoint.url)
            for count in range(1, min(len(parts), _MAX_HIDDEN_SEGMENTS + 1)):
                if not re.fullmatch(r"api|rest|v\d[\w.]*", parts[count - 1]):
                    break
                whole = joined("/".join(parts[:count]), path)
                found += _dispatch([each for each in self._near(whole) if each.unit == served.unit], method, whole)
        return _distinct([each for each in found if _is_telling(each.url)])

    def _near(self, path: str) -> list[_Served]:
        keys = dict.fromkeys([*segments(_without_query(path).lower()), ""])
        return [served for key in keys for served in self._by_segment.get(key, ())]


def _dispatch(routes: Iterable[_Served], method: str, path: str) -> list[_Reached]:
    """The route that each service would pick."""
    fitting: dict[tuple[Unit, str], list[_Served]] = defaultdict(list)
    for served in routes:
        verbs = (method, "ANY", "GET") if method == "HEAD" and served.endpoint.serves_head else (method, "ANY")
        if not method or served.endpoint.method in verbs:
            given = path.lower() if _ignores_case(served.endpoint) else path
            for spelling in [each for each in (given, _without_query(given)) if served.pattern.fit(each)][:1]:
                fitting[served.unit, spelling].append(served)
    found = []
    for (unit, spelling), own in fitting.items():
        candidates = [Candidate(each.pattern, each.endpoint.turn, each.endpoint.method == method) for each in own]
        found.append(_Reached(unit, own[picked(candidates, spelling)[0]].endpoint, path))
    return _distinct(found)


def _ignores_case(endpoint: Endpoint) -> bool:
    """ASP.NET Core does."""
    return endpoint.place.path.endswith(".cs")


def _without_query(path: str) -> str:
    """What is added straight after a word, as in `/items${query}`, is most often a query."""
    return re.sub(rf"(?<=[A-Za-z]){HOLE}$", "", path)


def _with_routes(found: Iterable[_Reached]) -> list[_Reached]:
    return [each for each in found if each.endpoint]


def _distinct(found: list[_Reached]) -> list[_Reached]:
    return list({each.unit: each for each in reversed(found)}.values())


def _folders(endpoint: Endpoint) -> list[str]:
    return endpoint.place.path.lower().split("/")[:-1]


def _telling_segments(path: str) -> list[str]:
    return [part for part in segments(path) if re.match(r"[A-Za-z]{2}", part) and part.lower() not in _EVERYWHERE]


def _is_telling(path: str) -> bool:
    return bool(_telling_segments(path))


def _is_spelt_out(path: str, reached: _Reached) -> bool:
    """Whether the route, or a prefix that a gateway took off, has a telling segment. Any path fits a `/*`."""
    return _is_telling(path) and (
        _is_telling(reached.url) or _telling_segments(reached.path) != _telling_segments(path)
    )


def _is_script(request: Request, reached: _Reached) -> bool:
    """Whether it may be a page that calls its own server. A server does not call itself."""
    scripts = (".js", ".jsx", ".mjs", ".ts", ".tsx")
    if reached.endpoint is None or not request.place.path.endswith(scripts):
        return False
    is_page = request.place.path.endswith("x") or reached.url.startswith("/api/")
    return is_page or not reached.endpoint.place.path.endswith(scripts)


def _telling_words(url: Text) -> list[str]:
    """Those in the name of the first part that is not known: `stock` for `STOCK_API_URL`."""
    blank = next((piece for piece in url if isinstance(piece, Blank)), None)
    if blank is None:
        return []
    found = [word for word in words(blank.name) if word not in _UNTELLING and not word.isdecimal()]
    return _telling_words(blank.default) or found


def _gap_of(request: Request, address: Address, found: list[_Reached], unread_gateway: str) -> Gap | None:
    """There is none for a request that surely goes to a service which is not among the projects."""
    place, shown = request.place, address.path.replace(HOLE, "{}")
    reason = "only a run would tell where this request goes"
    gap = Gap("runtime_value", place.path, place.line, reason, hides=("REQUESTS",), holder=place.holder)
    if len(found) > 1:
        names = " and ".join(sorted(each.unit.name for each in found)[:5])
        return gap.but(cause="ambiguous_link", reason=f"{names} all serve {shown}, and nothing says which is meant")
    if _with_routes(found):
        return None
    has_no_path = HOLE in address.path and not _is_telling(address.path)
    if address.host == HOLE or (has_no_path and address.is_local):
        return gap
    if found and request.method and not has_no_path:
        return gap.but(reason=f"no route that is known in {found[0].unit.name} fits {shown}")
    if unread_gateway and not found and (address.is_local or internal_name(address.host)):
        return gap.but(reason=f"{unread_gateway} is not read, and may route this request to a service")
    return gap if found else None


def _link(request: Request, sender: Unit, reached: _Reached) -> Link:
    if endpoint := reached.endpoint:
        key, place, route = f"{endpoint.method} {endpoint.url}", endpoint.place, endpoint.route
    else:
        key = f"{request.method or 'ANY'} /{reached.path.lstrip('/').replace(HOLE, '{}')}"
        place, route = Place("", f"{reached.unit.folder}/".lstrip("/"), 0), ""
    return Link(
        "http", key, sender, request.place, reached.unit, place, "REQUESTS", route, request.is_test, reached.is_inferred
    )
