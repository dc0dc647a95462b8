"""Which service holds a file, which one a host name means, and what a service's settings are."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from posixpath import dirname

from codewitness.graph.links.link import Unit
from codewitness.graph.ports import Blank, Ports, Proxy, Settings, Text, Workload, with_placeholders
from codewitness.graph.url_patterns import HOLE

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ROLES = frozenset({"service", "svc", "srv", "server", "api", "app", "microservice", "ms"})
_ROLE_ENDING = re.compile(r"(?<=...)(service|server)$")
_INTERNAL = re.compile(r"([^.]+)(\.[^.]+\.svc(\..+)?|\.(default|local|internal|docker|service\.consul))?")
_MAX_READINGS = 4
_MAX_NESTING = 4


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def squashed(name: str) -> str:
    """Compose, Spring and .NET each spell one name in several ways: `orders.base-url`, `ORDERS_BASEURL`."""
    return re.sub(r"[\W_]+", "", name).lower()


def gist(name: str) -> str:
    """What tells a service from others: `cart` for `cart-service`, `Cart.API` and `carts`."""
    telling = "".join(word for word in words(name) if word not in _ROLES) or squashed(name)
    return _ROLE_ENDING.sub("", telling).removesuffix("s")


def internal_name(host: str) -> str | None:
    """A service's name within its network. None for a host on the internet."""
    match = _INTERNAL.fullmatch(host)
    return match[1] if match else None


class Directory:
    def __init__(self, ports: Mapping[str, Ports]) -> None:
        self._units: dict[tuple[str, str], Unit] = {}
        self._names: dict[Unit, set[str]] = defaultdict(set)
        self._named: dict[str, list[Unit]] = defaultdict(list)
        self._built_as: dict[str, list[Unit]] = defaultdict(list)
        self._mounted: dict[tuple[str, str], Unit] = {}
        self._published: dict[int, list[Unit]] = defaultdict(list)
        self._settings: dict[Unit | str | None, dict[str, list[str]]] = defaultdict(dict)
        self.proxies: dict[Unit, list[Proxy]] = defaultdict(list)
        self.configured: list[tuple[Unit, str, Workload | Settings]] = []
        """Each service with what sets it up, and the project whose file that is."""
        for project, own in ports.items():
            for service in own.services:
                unit = self._units[project, service.folder] = Unit(project, service.name, service.folder)
                self._units |= {(project, folder): unit for folder in service.also_in}
                self._name(unit, service.name, *service.aliases)
        # All are found before any is named, so that the order of the projects does not matter.
        running = [(self._source_of(name, each), name, each) for name, own in ports.items() for each in own.workloads]
        for runs, project, workload in running:
            if runs is not None:
                self._deploy(runs, workload)
                self.configured.append((runs, project, workload))
        for project, own in ports.items():
            self._read_settings(project, own)

    def _name(self, unit: Unit, *names: str) -> None:
        for name in sorted(set(names) - self._names[unit]):
            self._names[unit].add(name)
            if unit not in self._named[squashed(name)]:
                self._named[squashed(name)].append(unit)

    def _source_of(self, project: str, workload: Workload) -> Unit | None:
        if workload.folder is not None:
            # A context may hold many services, of which a variable picks one.
            inside = f"{workload.folder}/".lstrip("/")
            named = [unit for host in workload.hosts[:1] for unit in self.named(host, project)]
            named = [unit for unit in named if unit.project == project and unit.folder.startswith(inside)]
            if named:
                return named[0]
            # An image with no source, in a row of services, is not the code of the folder around them.
            rows = {dirname(folder) for owner, folder in self._units if owner == project and "/" in folder}
            is_one_of_a_row = dirname(workload.folder) in rows and (project, workload.folder) not in self._units
            return None if is_one_of_a_row else self.unit_of(project, inside)
        if workload.mounted and workload.hosts:
            return Unit(project, workload.hosts[0], workload.mounted[0])
        for name in (*workload.sources, *workload.hosts):
            if len(found := self.named(name, project)) == 1:
                return found[0]
        return None

    def _deploy(self, unit: Unit, workload: Workload) -> None:
        self._name(unit, *workload.hosts)
        self._mounted |= {(unit.project, folder): unit for folder in workload.mounted}
        for host in workload.hosts if workload.folder is not None else ():
            self._built_as[squashed(host)].append(unit)
        self._set(unit, workload.settings)
        for port in workload.published:
            self._published[port].append(unit)

    def _read_settings(self, project: str, own: Ports) -> None:
        for settings in own.settings:
            if settings.folder is None:
                self._set(None, settings.values)
                continue
            unit = self.unit_of(project, f"{settings.folder}/")
            self._set(unit if unit.folder else project, settings.values)
            self.configured.append((unit, project, settings))
            if (port := settings.values.get("server.port", "")).isdecimal():
                self._published[int(port)].append(unit)
        for proxy in own.proxies:
            named = self.named(proxy.service, project) if proxy.service else []
            self.proxies[named[0] if named else self.unit_of(project, f"{proxy.folder}/")].append(proxy)
            if mounting := self._mounted.get((project, proxy.folder)):
                self.proxies[mounting].append(proxy)

    def _set(self, scope: Unit | str | None, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            self._settings[scope].setdefault(squashed(name), []).append(value)

    def unit_of(self, project: str, path: str) -> Unit:
        """Code that is in no service's folder belongs to the project as a whole."""
        folder = dirname(path).strip("/")
        while folder and (project, folder) not in self._units:
            folder = dirname(folder)
        return self._units.get((project, folder)) or Unit(project, project, "")

    def names_of(self, unit: Unit) -> set[str]:
        return self._names.get(unit) or {unit.name}

    def named(self, name: str, project: str) -> list[Unit]:
        """The services of that name. Those of the asking project hide the others."""
        return _nearest(self._named.get(squashed(name), []), project)

    def at_host(self, name: str, project: str) -> list[Unit]:
        """Of several with the name, the one that is built to run under it."""
        named = self.named(name, project)
        return [unit for unit in named if unit in self._built_as.get(squashed(name), ())] or named

    def alike(self, name: str, project: str) -> list[Unit]:
        """The services whose names differ from it only by a word such as `service`."""
        wanted = gist(name)
        return _nearest([unit for unit, names in self._names.items() if wanted in map(gist, names)], project)

    def context_path(self, unit: Unit) -> str:
        """What Spring puts before all of a service's routes. Only the join sees one that is set from outside it."""
        return next(iter(self._settings[unit].get("serverservletcontextpath", ())), "").rstrip("/")

    def listening_on(self, port: int, project: str) -> list[Unit]:
        return _nearest(self._published.get(port, []), project)

    def readings(self, text: Text, unit: Unit) -> list[str]:
        """What a text is under each of a service's configurations: as deployed first, and by its defaults last."""
        if not any(isinstance(piece, Blank) for piece in text):
            return ["".join(map(str, text))]
        return list(dict.fromkeys(self._read(text, unit, choice, 0) for choice in range(_MAX_READINGS)))

    def _read(self, text: Text, unit: Unit, choice: int, depth: int) -> str:
        pieces = []
        for piece in text:
            if isinstance(piece, str):
                pieces.append(piece)
            elif depth < _MAX_NESTING and (values := list(self._values(piece, unit))):
                pieces.append(self._read(values[min(choice, len(values) - 1)], unit, choice, depth + 1))
            else:
                pieces.append(HOLE)
        return "".join(pieces)

    def _values(self, blank: Blank, unit: Unit) -> Iterator[Text]:
        if blank.is_setting:
            name = squashed(blank.name)
            found = [each for scope in (unit, unit.project, None) for each in self._settings[scope].get(name, ())]
            for value in map(with_placeholders, dict.fromkeys(found)):
                # Compose hands a variable on as `NAME: ${NAME:-default}`.
                if len(value) == 1 and isinstance(value[0], Blank) and squashed(value[0].name) == name:
                    value = value[0].default
                if value:
                    yield value
        if blank.default:
            yield blank.default


def _nearest(units: list[Unit], project: str) -> list[Unit]:
    distinct = list(dict.fromkeys(units))
    return [unit for unit in distinct if unit.project == project] or distinct
