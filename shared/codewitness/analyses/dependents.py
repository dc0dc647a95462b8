"""What the manifests say: the projects that require a package, and the packages that a folder requires."""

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


class AboutManifests(Arguments, frozen=True):
    path: Annotated[Text, Meta(description="A manifest, or a folder that holds some, from the project's root.")]


def _hits(reader: SnapshotReader, required: list[tuple[str, Package]], only: Filter) -> list[Hit]:
    network = network_of(reader)
    declared = {(network.project(at), squashed(network.vertices[at].id)): at for at in network.labelled("Package")}
    hits = []
    for project, package in required:
        vertex = declared.get((project, squashed(f"Package:{package.ecosystem}:{package.name}")))
        if vertex is not None and only.keeps(vertex):
            columns = {"package": package.name, "version": package.version or None, "manifest": package.path}
            hits.append(Hit(Symbol.from_vertex(network, vertex), columns))
    return hits


def requirements(reader: SnapshotReader, asked: AboutManifests) -> Answer:
    only = Filter(reader, asked.only)
    hits = _hits(reader, required_under(reader, asked.path), only)
    packages = listed((f"`{hit.symbol.name}`" for hit in hits), 50)
    prose = f"`{asked.path}` requires {packages}." if hits else f"No manifest at `{asked.path}` requires a package."
    return GapCheck(reader).all_of(("Package",)).qualify(answer_within_limit(reader, hits, prose, only.caveats))


def required_under(reader: SnapshotReader, path: str) -> list[tuple[str, Package]]:
    return [each for each in _all_required(reader) if f"{each[1].path}/".startswith(path.rstrip("/") + "/")]


def _all_required(reader: SnapshotReader) -> list[tuple[str, Package]]:
    return [(project, each) for project, ports in joined_system(reader).ports.items() for each in ports.required]


def dependents(reader: SnapshotReader, asked: AboutPackage) -> Answer:
    only = Filter(reader, asked.only)
    hits = _hits(reader, _requiring(reader, asked.package), only)
    lines = (
        f"{hit.symbol.project} at {hit.columns['version'] or 'any version'} ({hit.columns['manifest']})" for hit in hits
    )
    count = counted(len({hit.symbol.project for hit in hits}), "project")
    prose = f"`{asked.package}` is required by {count}: {listed(lines, 50)}."
    answer = answer_within_limit(
        reader, hits, prose if hits else f"No project requires `{asked.package}`.", only.caveats
    )
    return GapCheck(reader).all_of(("Package",)).qualify(answer)


def _requiring(reader: SnapshotReader, written: str) -> list[tuple[str, Package]]:
    """With their projects. A long name, such as a Go module's, goes by its last part too."""
    required = _all_required(reader)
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
REQUIREMENTS = Analysis(
    "requirements",
    "The packages that a manifest requires, or the manifests in a folder.",
    AboutManifests,
    requirements,
    lambda asked: f"Which packages does `{asked.path}` require?",
)
