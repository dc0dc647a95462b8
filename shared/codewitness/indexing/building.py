"""From files to a graph: facts from the cache or the parsers, then the resolver."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from codewitness import languages
from codewitness.graph.packing import Packed
from codewitness.indexing import linking
from codewitness.indexing.cache import FactCache, ProjectCache
from codewitness.indexing.extraction import Extracted
from codewitness.indexing.link_workers import link_share, with_deep_stack
from codewitness.indexing.parse_workers import Task, extract_all
from codewitness.indexing.pool import Pool
from codewitness.indexing.sources import Sources
from codewitness.indexing.summary import Progress
from codewitness.settings import Settings
from codewitness.source.classify import has_generated_name

if TYPE_CHECKING:
    from codewitness.resolve.incremental.updates import Linked

_RESULTS_PER_WRITE = 1000


class Built(NamedTuple):
    graph: Packed
    parsed: int
    unparsable: dict[str, str]
    syntax_errors: list[str]
    state: bytes
    """The resolver's. If it is kept in the project's cache, the next run links only what a change can affect."""


def build(sources: Sources, settings: Settings, progress: Progress) -> Built:
    paths = paths_by_key(sources, settings)
    with closing(Pool(settings)) as pool:
        extracted, parsed = _gather(pool, paths, sources, settings, progress)
        progress("resolve", 0, 1)
        usable = {key: each for key, each in extracted.items() if not each.problem}
        linked = _link(pool, usable, paths, sources, settings)
    progress("resolve", 1, 1)
    unparsable = {path: each.problem for key, each in extracted.items() if each.problem for path in paths[key]}
    count = sum(len(paths[key]) for key in parsed if key in usable)
    return Built(linked.packed, count, unparsable, linked.syntax_errors, linked.state)


def paths_by_key(sources: Sources, settings: Settings) -> dict[str, list[str]]:
    """Source files by their key in the fact cache. The timeout is part of it, since failures are cached too."""
    paths: dict[str, list[str]] = defaultdict(list)
    by_content = {path: digest for path, digest in sources.files.items() if languages.needs_text(path)}
    sources.fetch(by_content.values())
    for path, digest in sources.files.items():
        if dialect := languages.dialect_of(path, sources.text_of(digest) if path in by_content else ""):
            paths[f"{dialect} {digest} {settings.parse_timeout:g}"].append(path)
    return paths


def _gather(
    pool: Pool, paths: Mapping[str, list[str]], sources: Sources, settings: Settings, progress: Progress
) -> tuple[dict[str, Extracted], list[str]]:
    """The facts for each key, and the keys that were not in the cache."""
    cache = FactCache(settings)
    found = dict(cache.get(paths))
    missing = {key: copies[0] for key, copies in paths.items() if key not in found}
    sources.fetch([sources.files[path] for path in missing.values()])
    tasks = [Task(key, key.partition(" ")[0], sources.read(path)) for key, path in missing.items()]
    progress("parse", 0, len(tasks))
    unsaved: dict[str, Extracted] = {}
    for done, (key, extracted) in enumerate(extract_all(pool, tasks, settings.parse_timeout), 1):
        found[key] = unsaved[key] = extracted
        if len(unsaved) == _RESULTS_PER_WRITE or done == len(tasks):
            cache.put(unsaved)
            unsaved.clear()
        progress("parse", done, len(tasks))
    return found, list(missing)


def _link(
    pool: Pool, extracted: Mapping[str, Extracted], paths: Mapping[str, list[str]], sources: Sources, settings: Settings
) -> Linked:
    from codewitness.resolve.incremental.updates import Encoded

    keys = dict(sorted((path, key) for key in extracted for path in paths[key]))
    manifests = sorted(
        path for path in sources.files if languages.is_manifest(path) or languages.may_be_base_config(path)
    )
    sources.fetch([sources.files[path] for path in manifests])
    link = partial(
        linking.update_graph,
        sources.project,
        sources.commit,
        {path: Encoded(key, extracted[key].facts) for path, key in keys.items()},
        {path: sources.read(path) for path in manifests},
        {path for path, key in keys.items() if extracted[key].is_generated or has_generated_name(path)},
        previous=ProjectCache(settings, sources.project).resolver_state(),
        earlier=partial(_cached_facts, FactCache(settings)),
    )
    try:
        return link(helpers=partial(link_share, pool))
    except RecursionError:
        return with_deep_stack(pool, link)


def _cached_facts(cache: FactCache, key: str) -> bytes | None:
    found = dict(cache.get([key]))
    return found[key].facts if found else None
