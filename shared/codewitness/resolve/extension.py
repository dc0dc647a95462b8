"""A pass that adds to the graph what no language knows of, such as the routes of a web framework."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol


@dataclass(frozen=True)
class Extension:
    """It comes in two steps, so that an update repeats the first for the changed files only."""

    finding: Any
    """The type of its findings, for msgspec."""
    find: Callable[[GraphBuilder, File], Iterable[Any]]
    """Runs when a file has been linked. It may add that file's nodes and edges, and follow names into other files,
    but it keeps no state. A finding refers to another file by ids and names, never by lines or indices."""
    join: Callable[[GraphBuilder, list[Any]], None]
    """Runs with all findings in the order of the paths. `graph.nodes` holds only its own; of the rest it asks
    `graph.has`. An update repeats it only if the findings, manifests, folders, services or those answers have changed,
    or if it has called `graph.properties` or `graph.ids_by_path`."""
    name_functions: Callable[[File], Mapping[Symbol, str]] | None = None
    """Runs before a file is linked, and names the unnamed functions that should be nodes, such as inline handlers."""
    joins_in_place: bool = False
    """Whether `join` works on the whole graph, where it may replace what is there. Every update then repeats it."""
