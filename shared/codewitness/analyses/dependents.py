"""The projects that require a package."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import Hit
from codewitness.analyses.query.form import Text
from codewitness.analyses.symbols import Symbol, counted, listed
from codewitness.analyses.systems import answer_within_limit, joined_system
from codewitness.answer import Answer
from codewitness.graph.links.directory import squashed
from codewitness.graph.ports import Package
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


class AboutPackage(Arguments, frozen=True):
    package: Annotated[Text, Meta(description="A package's name, such as `axios`.")]


def dependents(reader: SnapshotReader, asked: AboutPackage) -> Answer:
    network, only = network_of(reader), Filter(reader, asked.only)
    declared = {(network.project(at), squashed(network.vertices[at].id)): at for at in network.labelled("Package")}
    hits = []
    for project, package in _requirements(reader, asked.package):
        vertex = declared.get((project, squashed(f"Package:{package.ecosystem}:{package.name}")))
        if vertex is not None and only.keeps(vertex):
            columns = {"package": package.name, "version": package.version or None, "manifest": package.path}
            hits.append(Hit(Symbol.from_vertex(network, vertex), columns))
    lines = (
        f"{hit.symbol.project} at {hit.columns['version'] or 'any version'} ({hit.columns['manifest']})" for hit in hits
    )
    count = counted(len({hit.symbol.project for hit in hits}), "project")
    prose = f"`{asked.package}` is required by {count}: {listed(lines, 50)}."
    answer = answer_within_limit(
        reader, hits, prose if hits else f"No project requires `{asked.package}`.", only.caveats
    )
    return GapCheck(reader).all_of(("Package",)).qualify(answer)


def _requirements(reader: SnapshotReader, written: str) -> list[tuple[str, Package]]:
    """With their projects. A long name, such as a Go module's, goes by its last part too."""
    required = [(project, each) for project, ports in joined_system(reader).ports.items() for each in ports.required]
    whole = [each for each in required if squashed(each[1].name) == squashed(written)]
    by_end = (each for each in required if squashed(re.split("[/:]", each[1].name)[-1]) == squashed(written))
    return list(dict.fromkeys(whole or by_end))


DEPENDENTS = Analysis(
    "dependents",
    "The projects that require a package, and at which versions.",
    AboutPackage,
    dependents,
    lambda asked: f"Which projects require the package `{asked.package}`?",
)
