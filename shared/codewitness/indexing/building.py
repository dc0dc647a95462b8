"""From files to a graph: facts from the cache or the parsers, then the resolver."""

from __future__ import annotations

import gc
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from codewitness import facts, languages
from codewitness.graph import Graph
from codewitness.indexing.cache import FactCache
from codewitness.indexing.extraction import Extracted
from codewitness.indexing.pool import Task, extract_all
from codewitness.indexing.sources import Sources
from codewitness.indexing.summary import Progress
from codewitness.settings import Settings
from codewitness.source.classify import has_generated_name

_RESULTS_PER_WRITE = 1000


@dataclass
class Built:
    graph: Graph
    parsed: int
    unparsable: dict[str, str]
    syntax_errors: list[str]


@dataclass
class _Gathered:
    files: dict[str, facts.FileFacts] = field(default_factory=dict)
    generated: set[str] = field(default_factory=set)
    unparsable: dict[str, str] = field(default_factory=dict)
    parsed: int = 0

    def add(self, paths: list[str], extracted: Extracted) -> None:
        for path in paths:
            if extracted.problem:
                self.unparsable[path] = extracted.problem
                continue
            self.files[path] = facts.decode(extracted.facts)
            if extracted.is_generated or has_generated_name(path):
                self.generated.add(path)


def build(sources: Sources, settings: Settings, progress: Progress) -> Built:
    with paused_gc():
        gathered = _gather(sources, settings, progress)
        progress("resolve", 0, 1)
        manifests = sorted(filter(languages.is_manifest, sources.files))
        sources.fetch([sources.files[path] for path in manifests])
        graph = languages.build_graph(
            sources.project,
            sources.commit,
            dict(sorted(gathered.files.items())),
            {path: sources.read(path) for path in manifests},
            gathered.generated,
        )
        progress("resolve", 1, 1)
        syntax_errors = sorted(path for path, found in gathered.files.items() if found.has_errors)
        return Built(graph, gathered.parsed, gathered.unparsable, syntax_errors)


def paths_by_key(files: Mapping[str, str], settings: Settings) -> dict[str, list[str]]:
    """Source files by their key in the fact cache. The timeout is part of it, since failures are cached too."""
    paths: dict[str, list[str]] = defaultdict(list)
    for path, digest in files.items():
        if dialect := languages.dialect_of(path):
            paths[f"{dialect} {digest} {settings.parse_timeout:g}"].append(path)
    return paths


def _gather(sources: Sources, settings: Settings, progress: Progress) -> _Gathered:
    gathered, cache = _Gathered(), FactCache(settings)
    missing = paths_by_key(sources.files, settings)
    for key, extracted in cache.get(missing):
        gathered.add(missing.pop(key), extracted)
    if not missing:
        return gathered
    sources.fetch([sources.files[paths[0]] for paths in missing.values()])
    tasks = [Task(key, key.partition(" ")[0], sources.read(paths[0])) for key, paths in missing.items()]
    progress("parse", 0, len(tasks))
    unsaved: dict[str, Extracted] = {}
    with closing(extract_all(tasks, settings)) as results:
        for done, (key, extracted) in enumerate(results, 1):
            gathered.add(missing[key], extracted)
            gathered.parsed += 0 if extracted.problem else len(missing[key])
            unsaved[key] = extracted
            if len(unsaved) == _RESULTS_PER_WRITE or done == len(tasks):
                cache.put(unsaved)
                unsaved.clear()
            progress("parse", done, len(tasks))
    return gathered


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
