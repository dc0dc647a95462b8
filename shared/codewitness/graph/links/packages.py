"""Finds the project that provides each package that another requires."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from codewitness.graph.gaps import Gap
from codewitness.graph.links.link import Doubt
from codewitness.graph.ports import Package, Ports
from codewitness.graph.vocabulary import USES

_HIDDEN = (*USES, "IMPORTS")
_END_OF_A_STEP = re.compile(r"::|[./]|$")


class Dependency(NamedTuple):
    consumer: str
    required: Package
    provider: str
    provided: Package


def identity(package: Package) -> tuple[str, str]:
    """PyPI takes `-`, `_`, `.` and case alike, crates.io the first two, and NuGet case."""
    if package.ecosystem in ("pypi", "cargo"):
        return package.ecosystem, re.sub(r"[-_.]+", "-", package.name).lower()
    return package.ecosystem, package.name.lower() if package.ecosystem == "nuget" else package.name


def dependencies(ports: Mapping[str, Ports]) -> Iterator[Dependency | Doubt]:
    providers: dict[tuple[str, str], dict[str, Package]] = defaultdict(dict)
    for project, own in ports.items():
        for package in own.provided:
            providers[identity(package)].setdefault(project, package)
    for project, own in ports.items():
        for required in own.required:
            found = providers.get(identity(required), {})
            if project in found:
                continue
            if len(found) == 1:
                yield from (Dependency(project, required, *provider) for provider in found.items())
            elif found:
                reason = f"{' and '.join(list(found)[:5])} all provide {required.name}, so ask about only one of them"
                yield Doubt(project, Gap("ambiguous_link", required.path, 0, reason, hides=_HIDDEN))


def undeclared(ports: Mapping[str, Ports], joined: Iterable[Dependency]) -> Iterator[Doubt]:
    """A dependency may be declared where it is not read, as in a version catalog, or come with another package.

    The gap is the provider's, since it is that project's users who are missed.
    """
    offered: dict[str, list[str]] = defaultdict(list)
    for project, own in ports.items():
        for name in _importable(own):
            offered[name].append(project)
    required: dict[str, set[str]] = defaultdict(set)
    for dependency in joined:
        required[dependency.consumer].add(dependency.provider)
    for project, own in ports.items():
        known = _with_their_own(project, required)
        for name, path in sorted(own.imported.items()):
            starts = [name[: end.start()] for end in _END_OF_A_STEP.finditer(name)]
            providers = next((offered[start] for start in reversed(starts) if start in offered), [])
            for provider in providers if known.isdisjoint(providers) else ():
                known.add(provider)
                reason = f"{project} imports {name} in {path}, but is not known to require this package"
                yield Doubt(provider, Gap("unread_link", ports[provider].provided[0].path, 0, reason, _HIDDEN))


def _importable(ports: Ports) -> set[str]:
    names = {each.name for each in ports.provided if each.ecosystem in ("npm", "go")}
    names |= {each.name.replace("-", "_") for each in ports.provided if each.ecosystem == "cargo"}
    # Many a library of .NET puts its extension methods in the platform's namespaces.
    own = {name for name in ports.modules if not name.startswith(("Microsoft", "System"))}
    return names | own if ports.provided else set()


def _with_their_own(project: str, required: Mapping[str, set[str]]) -> set[str]:
    """A project, those that it requires, and so on."""
    found = [project]
    for each in found:
        found += required.get(each, set()).difference(found)
    return set(found)
