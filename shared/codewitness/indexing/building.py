"""From files to a graph: facts from the cache or the parsers, then the resolver."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from codewitness import languages
from codewitness.graph.packing import OnPieces, Packed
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
    keep: Callable[[], None]
    """Puts the resolver's state in the project's cache, so that the next run links only what a change can affect."""


def build(
    sources: Sources,
    settings: Settings,
    progress: Progress,
    *,
    pool: Pool | None = None,
    on_pieces: OnPieces | None = None,
) -> Built:
    """A `pool` that is given is used up."""
    with closing(pool or Pool(settings)) as workers, closing(FactCache(settings)) as facts:
        builder = _Builder(sources, settings, progress, workers, facts, on_pieces)
        try:
            return builder.build(builder.cache.parsed())
        except linking.FactsGone:
            return builder.build({})


@dataclass
class _Builder:
    _sources: Sources
    _settings: Settings
    _progress: Progress
    _pool: Pool
    _facts: FactCache
    _on_pieces: OnPieces | None

    @cached_property
    def cache(self) -> ProjectCache:
        return ProjectCache(self._settings, self._sources.project)

    def build(self, known: Mapping[str, Parsed]) -> Built:
        """The facts of the `known` files that are still the same are read only if linking needs them."""
        digests = self._sources.files
        files = {
            path: each
            for path, each in known.items()
            if path in digests and each.key == self._key(_dialect_in(each.key), path)
        }
        keys = self._keys_of([path for path in digests if path not in files])
        extracted, fresh = self._gather(keys)
        unparsable = {path: problem for path, key in keys.items() if (problem := extracted[key].problem)}
        for path, key in keys.items():
            if path not in unparsable:
                files[path] = Parsed(key, extracted[key].is_generated or has_generated_name(path))
        self._facts.renew([each.key for each in files.values()])
        self._progress("resolve", 0, 1)
        linked = self._link(files, {key: each.facts for key, each in extracted.items()})
        self._progress("resolve", 1, 1)
        count = sum(key in fresh and path in files for path, key in keys.items())
        keep = partial(self.cache.keep_resolver_state, linked.state, files, self._sources.commit)
        return Built(linked.packed, count, unparsable, linked.syntax_errors, keep)

    def _key(self, dialect: str, path: str) -> str:
        """In the fact cache. The timeout is part of it, since failures are cached too."""
        return f"{dialect} {self._sources.files[path]} {self._settings.parse_timeout:g}"

    def _keys_of(self, paths: list[str]) -> dict[str, str]:
        """Of those that are source."""
        sources = self._sources
        by_content = {path: sources.files[path] for path in paths if languages.needs_text(path)}
        sources.fetch(by_content.values())
        texts = {path: sources.text_of(digest) for path, digest in by_content.items()}
        dialects = {path: languages.dialect_of(path, texts.get(path, "")) for path in paths}
        return {path: self._key(dialect, path) for path, dialect in dialects.items() if dialect}

    def _gather(self, keys: Mapping[str, str]) -> tuple[dict[str, Extracted], set[str]]:
        """The facts for each key, and the keys that were not in the cache."""
        sources, found = self._sources, dict(self._facts.get(keys.values()))
        missing = {key: path for path, key in keys.items() if key not in found}
        sources.fetch([sources.files[path] for path in missing.values()])
        tasks = [Task(key, _dialect_in(key), sources.read(path)) for key, path in missing.items()]
        self._progress("parse", 0, len(tasks))
        unsaved: dict[str, Extracted] = {}
        for done, (key, extracted) in enumerate(extract_all(self._pool, tasks, self._settings.parse_timeout), 1):
            found[key] = unsaved[key] = extracted
            if len(unsaved) == _RESULTS_PER_WRITE or done == len(tasks):
                self._facts.put(unsaved)
                unsaved.clear()
            self._progress("parse", done, len(tasks))
        return found, set(missing)

    def _link(self, files: Mapping[str, Parsed], at_hand: Mapping[str, bytes]) -> Linked:
        """`at_hand` has facts by their keys."""
        sources = self._sources
        others = sources.files.keys() - files.keys()
        manifests = sorted(path for path in others if languages.is_manifest(path) or languages.may_be_base_config(path))
        sources.fetch([sources.files[path] for path in manifests])
        link = partial(
            linking.update_graph,
            sources.project,
            sources.commit,
            {
                path: linking.Encoded(each.key, at_hand.get(each.key), _dialect_in(each.key))
                for path, each in files.items()
            },
            {path: sources.read(path) for path in manifests},
            {path for path, each in files.items() if each.is_generated},
            previous=self.cache.resolver_state(),
        )
        try:
            helpers = partial(link_share, self._pool)
            return link(earlier=self._facts.facts_of, helpers=helpers, on_pieces=self._on_pieces)
        except RecursionError:
            return with_deep_stack(self._pool, partial(link, earlier=FactCache(self._settings).facts_of))


def _dialect_in(key: str) -> str:
    return key.partition(" ")[0]
