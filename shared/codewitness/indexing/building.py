"""From files to a graph: facts from the cache or the parsers, then the resolver."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from codewitness import languages
from codewitness.graph.packing import Packed
from codewitness.indexing import linking
from codewitness.indexing.cache import FactCache, Parsed, ProjectCache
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
    files: dict[str, Parsed]
    """To be kept with the state."""


def build(sources: Sources, settings: Settings, progress: Progress) -> Built:
    with closing(Pool(settings)) as pool, closing(FactCache(settings)) as cache:
        attempt = partial(_build, pool, cache, sources, settings, progress)
        try:
            return attempt(ProjectCache(settings, sources.project).parsed())
        except linking.FactsGone:
            return attempt({})


def _build(
    pool: Pool, cache: FactCache, sources: Sources, settings: Settings, progress: Progress, known: Mapping[str, Parsed]
) -> Built:
    """The facts of the `known` files that are still the same are read only if linking needs them."""
    timeout = f"{settings.parse_timeout:g}"
    same = (
        path
        for path, digest in sources.files.items()
        if path in known and known[path].key.endswith(f" {digest} {timeout}")
    )
    files = {path: known[path] for path in same}
    keys = _keys_of([path for path in sources.files if path not in files], sources, timeout)
    extracted, fresh = _gather(pool, cache, keys, sources, settings, progress)
    unparsable = {path: problem for path, key in keys.items() if (problem := extracted[key].problem)}
    for path, key in keys.items():
        if path not in unparsable:
            files[path] = Parsed(key, extracted[key].is_generated or has_generated_name(path))
    cache.renew([each.key for each in files.values()])
    progress("resolve", 0, 1)
    linked = _link(pool, cache, files, {key: each.facts for key, each in extracted.items()}, sources, settings)
    progress("resolve", 1, 1)
    count = sum(key in fresh and path in files for path, key in keys.items())
    return Built(linked.packed, count, unparsable, linked.syntax_errors, linked.state, files)


def _keys_of(paths: list[str], sources: Sources, timeout: str) -> dict[str, str]:
    """Of those that are source, the keys in the fact cache. The timeout is part of one, as failures are cached too."""
    by_content = {path: sources.files[path] for path in paths if languages.needs_text(path)}
    sources.fetch(by_content.values())
    texts = {path: sources.text_of(digest) for path, digest in by_content.items()}
    dialects = {path: languages.dialect_of(path, texts.get(path, "")) for path in paths}
    return {path: f"{dialect} {sources.files[path]} {timeout}" for path, dialect in dialects.items() if dialect}


def _dialect_in(key: str) -> str:
    return key.partition(" ")[0]


def _gather(
    pool: Pool, cache: FactCache, keys: Mapping[str, str], sources: Sources, settings: Settings, progress: Progress
) -> tuple[dict[str, Extracted], set[str]]:
    """The facts for each key, and the keys that were not in the cache."""
    found = dict(cache.get(keys.values()))
    missing = {key: path for path, key in keys.items() if key not in found}
    sources.fetch([sources.files[path] for path in missing.values()])
    tasks = [Task(key, _dialect_in(key), sources.read(path)) for key, path in missing.items()]
    progress("parse", 0, len(tasks))
    unsaved: dict[str, Extracted] = {}
    for done, (key, extracted) in enumerate(extract_all(pool, tasks, settings.parse_timeout), 1):
        found[key] = unsaved[key] = extracted
        if len(unsaved) == _RESULTS_PER_WRITE or done == len(tasks):
            cache.put(unsaved)
            unsaved.clear()
        progress("parse", done, len(tasks))
    return found, set(missing)


def _link(
    pool: Pool,
    cache: FactCache,
    files: Mapping[str, Parsed],
    facts: Mapping[str, bytes],
    sources: Sources,
    settings: Settings,
) -> Linked:
    """`facts` has those that are at hand, by key."""
    encoded = {
        path: linking.Encoded(each.key, facts.get(each.key), _dialect_in(each.key)) for path, each in files.items()
    }
    others = sources.files.keys() - files.keys()
    manifests = sorted(path for path in others if languages.is_manifest(path) or languages.may_be_base_config(path))
    sources.fetch([sources.files[path] for path in manifests])
    link = partial(
        linking.update_graph,
        sources.project,
        sources.commit,
        encoded,
        {path: sources.read(path) for path in manifests},
        {path for path, each in files.items() if each.is_generated},
        previous=ProjectCache(settings, sources.project).resolver_state(),
    )
    try:
        return link(earlier=cache.facts_of, helpers=partial(link_share, pool))
    except RecursionError:
        return with_deep_stack(pool, partial(link, earlier=FactCache(settings).facts_of))
