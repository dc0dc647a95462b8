"""What an answer may lack: calls that could not be bound."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from codewitness.analyses.symbols import Symbol, counted, listed
from codewitness.answer import Notice

if TYPE_CHECKING:
    from codewitness.graph.model import UnresolvedCall
    from codewitness.snapshot.reader import SnapshotReader


def unresolved_calls_of(reader: SnapshotReader, symbols: Iterable[Symbol]) -> list[Notice]:
    """A caveat if calls of these symbols' names could not be bound, since they may be further callers."""
    return unresolved_calls_named(reader, {(symbol.project, _called_as(symbol)) for symbol in symbols})


def unresolved_calls_named(reader: SnapshotReader, names: Iterable[tuple[str, str]]) -> list[Notice]:
    """The same caveat, for pairs of project and name."""
    sites = [site for project, name in set(names) for site in reader.unresolved(project).get(name, ())]
    return _unresolved(sites, "may reach the code asked about")


def unresolved_calls_in(reader: SnapshotReader, symbols: Iterable[Symbol]) -> list[Notice]:
    """A caveat if these symbols make calls that could not be bound, since they may be further callees."""
    holders = {(symbol.project, symbol.id) for symbol in symbols}
    sites = [
        site
        for project in {project for project, _ in holders}
        for named in reader.unresolved(project).values()
        for site in named
        if (project, site.caller) in holders
    ]
    return _unresolved(sites, "may lead to more than is shown")


def _called_as(symbol: Symbol) -> str:
    """A constructor is called by its class's name."""
    owner = symbol.qualified_name.replace("::", ".").split(".")[-2:-1]
    return owner[0] if symbol.kind == "constructor" and owner else symbol.name


def _unresolved(sites: Iterable[UnresolvedCall], consequence: str) -> list[Notice]:
    places = sorted({(site.path, site.line, site.name) for site in sites})
    if not places:
        return []
    cited = listed(f"`{name}()` at {path}:{line}" for path, line, name in places)
    message = f"{counted(len(places), 'call')} could not be resolved and {consequence}: {cited}."
    return [Notice("unresolved_calls", message)]
