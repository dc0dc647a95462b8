"""The entry points that manifests and `.codewitness.toml` name."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial

from codewitness.errors import InvalidInput
from codewitness.frameworks import manifests
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder
from codewitness.source import project_file

_SOURCE_SUFFIXES = (".js", ".ts", ".mjs", ".mts", ".cjs", ".tsx")


def starts(graph: GraphBuilder) -> Iterator[tuple[str, str]]:
    """The id and the role of each."""
    for path, text in graph.manifests.items():
        manifest = manifests.read(path, text)
        for target, role in manifest.entry_points if manifest else ():
            find = _python_object if manifest and manifest.ecosystem == "pypi" else _script_file
            if node := next(filter(graph.has, find(posixpath.dirname(path), target)), None):
                yield node, role
    yield from ((node, "declared") for node in _listed(graph))


def _python_object(folder: str, target: str) -> Iterator[str]:
    """What `package.module:name` may be. If the module only imports that name, the module stands for it."""
    module, _, name = target.partition("[")[0].replace(" ", "").partition(":")
    for root in ("", "src", "lib", "python"):
        stem = posixpath.join(folder, root, *module.split("."))
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            yield from (f"Function:{path}:{name}", f"Class:{path}:{name}", f"Module:{path}")


def _script_file(folder: str, target: str) -> Iterator[str]:
    """The file as it is named, or the source that it is built from."""
    stem = re.sub(r"\.[cm]?[jt]s$", "", posixpath.normpath(target))
    for each in (stem, re.sub(r"^(dist|build|lib|out)/(src/)?", "src/", stem)):
        yield from (f"Module:{posixpath.join(folder, each)}{suffix}" for suffix in _SOURCE_SUFFIXES)


def _listed(graph: GraphBuilder) -> Iterator[str]:
    try:
        patterns = project_file.parse(graph.manifests.get(project_file.PROJECT_FILE, "")).entry_points
    except InvalidInput:
        graph.gap(Gap("syntax_error", project_file.PROJECT_FILE, 0, "it is malformed", ("STARTS",)))
        return
    for pattern in patterns:
        files, _, names = pattern.partition(":")
        for path, ids in graph.ids_by_path(partial(fnmatchcase, pat=files)).items():
            for node in ids:
                label, _, name = node.partition(f":{path}:")
                if label in ("Function", "Class") and fnmatchcase(name.partition("#")[0], names or "*"):
                    yield node
