"""One step of the traversal, for code that holds symbols and no vertices."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from codewitness.analyses.symbols import Symbol, vertices_of
from codewitness.snapshot.network import network_of
from codewitness.snapshot.traversal import along

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


class Hop(NamedTuple):
    origin: Symbol
    reached: Symbol


def step(
    reader: SnapshotReader, origins: Iterable[Symbol], types: Sequence[str], *, backwards: bool = False
) -> list[Hop]:
    """Along the edges of these types that leave the symbols, or reach them if `backwards`."""
    network = network_of(reader)
    rule = along(network, *types, backwards=backwards)
    return [
        Hop(Symbol.from_vertex(network, origin), Symbol.from_vertex(network, each.reached))
        for origin in vertices_of(network, origins)
        for each in rule(origin)
    ]
