"""From files to a graph: facts from the cache or the parsers, then the resolver."""

from __future__ import annotations

import gc
import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

import msgspec

from codewitness import facts, languages
from codewitness.graph import Graph
from codewitness.indexing.cache import FactCache, ProjectCache
from codewitness.indexing.extraction import Extracted
from codewitness.indexing.pool import Task, extract_all
from codewitness.indexing.sources import Sources
from codewitness.indexing.summary import Progress
from codewitness.settings import Settings
from codewitness.source.classify import has_generated_name

_RESULTS_PER_WRITE = 1000


class Built(NamedTuple):
    graph: Graph
    parsed: int
    unparsable: dict[str, str]
    syntax_errors: list[str]


def build(sources: Sources, settings: Settings, progress: Progress, *, remember: bool = False) -> Built:
    """With `remember`, the graph is kept for a later run whose facts are the same, as after a commit to the docs."""
    with paused_gc():
        extracted, parsed = _gather(sources, settings, progress)
        unparsable = {path: each.problem for path, each in extracted.items() if each.problem}
        usable = {path: extracted[path] for path in sorted(extracted) if path not in unparsable}
        manifests = {path: sources.files[path] for path in sorted(filter(languages.is_manifest, sources.files))}
        progress("resolve", 0, 1)
        cache = ProjectCache(settings, sources.project)
        inputs = hashlib.sha256(msgspec.msgpack.encode((usable, manifests))).hexdigest()
        if graph := cache.graph(inputs):
            _set_commit(graph, sources.commit)
        else:
            graph = _resolve(sources, usable, manifests)
            if remember:
                cache.keep_graph(inputs, graph)
        progress("resolve", 1, 1)
        syntax_errors = [path for path, each in usable.items() if each.has_errors]
        return Built(graph, len(parsed - unparsable.keys()), unparsable, syntax_errors)


def paths_by_key(files: Mapping[str, str], settings: Settings) -> dict[str, list[str]]:
    """Source files by their key in the fact cache. The timeout is part of it, since failures are cached too."""
    paths: dict[str, list[str]] = defaultdict(list)
    for path, digest in files.items():
        if dialect := languages.dialect_of(path):
            paths[f"{dialect} {digest} {settings.parse_timeout:g}"].append(path)
    return paths


def _gather(sources: Sources, settings: Settings, progress: Progress) -> tuple[dict[str, Extracted], set[str]]:
    """Each source file's facts, and the paths that were not in the cache."""
    cache, missing = FactCache(settings), paths_by_key(sources.files, settings)
    found = {path: extracted for key, extracted in cache.get(missing) for path in missing.pop(key)}
    sources.fetch([sources.files[paths[0]] for paths in missing.values()])
    tasks = [Task(key, key.partition(" ")[0], sources.read(paths[0])) for key, paths in missing.items()]
    progress("parse", 0, len(tasks))
    unsaved: dict[str, Extracted] = {}
    with closing(extract_all(tasks, settings)) as results:
        for done, (key, extracted) in enumerate(results, 1):
            found.update(dict.fromkeys(missing[key], extracted))
            unsaved[key] = extracted
            if len(unsaved) == _RESULTS_PER_WRITE or done == len(tasks):
                cache.put(unsaved)
                unsaved.clear()
            progress("parse", done, len(tasks))
    return found, {path for paths in missing.values() for path in paths}


def _resolve(sources: Sources, extracted: Mapping[str, Extracted], manifests: Mapping[str, str]) -> Graph:
    files = {path: facts.decode(each.facts) for path, each in extracted.items()}
    generated = {path for path, each in extracted.items() if each.is_generated or has_generated_name(path)}
    sources.fetch(manifests.values())
    texts = {path: sources.read(path) for path in manifests}
    return languages.build_graph(sources.project, sources.commit, files, texts, generated)


def _set_commit(graph: Graph, commit: str) -> None:
    next(node for node in graph.nodes if node.label == "Project").properties["commit"] = commit


_gc_lock = threading.Lock()
_gc_pauses: list[bool] = []


@contextmanager
def paused_gc() -> Iterator[None]:
    """Millions of objects that all stay alive would be searched for cycles again and again. Threads may overlap."""
    with _gc_lock:
        _gc_pauses.append(gc.isenabled() or any(_gc_pauses))
        gc.disable()
    try:
        yield
    finally:
        with _gc_lock:
            if _gc_pauses.pop() and not _gc_pauses:
                gc.enable()
