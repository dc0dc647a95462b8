from functools import cache

from codewitness import languages
from codewitness.graph import facts
from codewitness.indexing import linking
from codewitness.indexing.linking import Encoded


@cache
def encoded(key):
    path, _, text = key.partition("\n")
    return facts.encode(languages.extract(languages.dialect_of(path, text), text, timeout=30))


def update(files, previous=None, earlier=encoded, helpers=None, unreadable=()):
    """Links texts by their paths, going on from the `state` of an earlier call. Reading an `unreadable` file fails."""
    manifests = {path: text for path, text in files.items() if languages.is_manifest(path)}
    keys = {path: f"{path}\n{text}" for path, text in files.items() if languages.dialect_of(path, text)}
    given = {path: Encoded(key, b"" if path in unreadable else encoded(key)) for path, key in keys.items()}
    return linking.update_graph(
        "demo", "0" * 40, given, manifests, (), previous=previous, earlier=earlier, helpers=helpers
    )
