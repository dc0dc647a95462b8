import hashlib

import pytest

from codewitness import languages
from codewitness.graph import facts
from codewitness.indexing import linking
from codewitness.indexing.linking import Encoded
from tests.frameworks.helpers import routes
from tests.resolve.helpers import build, split_files

FILES = split_files("""
    --- names.py
    PREFIX = "/old"
    --- making.py
    from fastapi import APIRouter
    from names import PREFIX
    def make():
        router = APIRouter(prefix=PREFIX + "/made")
        return router
    --- api.py
    from making import make
    router = make()
    @router.get("/items")
    def items(): ...
""")


def update(files, previous, known, manifests=None):
    encoded = {}
    for path, text in files.items():
        data = facts.encode(languages.extract("python", text, timeout=30))
        encoded[path] = Encoded(hashlib.sha256(data).hexdigest(), data)
        known[encoded[path].key] = data
    return linking.update_graph("demo", "0" * 40, encoded, manifests or {}, (), previous=previous, earlier=known.get)


@pytest.mark.parametrize(
    ("path", "old", "url"), [("names.py", "/old", "/new/made/items"), ("making.py", "/made", "/old/new/items")]
)
def test_an_edit_elsewhere_moves_the_route(path, old, url):
    known = {}
    edited = FILES | {path: FILES[path].replace(old, "/new")}
    graph = update(edited, update(FILES, None, known).state, known).graph
    assert routes(graph) == [f"GET {url} api.items"]
    assert list(graph.export()) == list(build(edited).export())


@pytest.mark.parametrize("path", ["db/schema.sql", "pyproject.toml"])
def test_a_changed_resource_links_no_source_again(path):
    first = update(FILES, None, {}, {path: ""})
    assert update(FILES, first.state, {}, {path: "\n"}).relinked == []
