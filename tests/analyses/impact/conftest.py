import pytest

from codewitness import Codewitness, Settings
from tests.support import server_url, write_tree

LIBRARY = """
    --- pyproject.toml
    [build-system]
    [project]
    name = "library"
    dependencies = ["Flask>=3", "left-pad"]
    --- library/__init__.py
    --- library/shelves.py
    import os
    from library import loans

    class Shelf:
        def fetch(self): ...

    class Archive(Shelf):
        def fetch(self):
            return unlock()

    class Annex(Shelf):
        def fetch(self):
            return super().fetch()

    def unlock():
        return os.environ["ARCHIVE_KEY"]

    class Trolley:
        def __call__(self):
            return squeak()

    def squeak(): ...
    --- library/loans.py
    from library.shelves import Shelf

    def lend(shelf: Shelf):
        return shelf.fetch()

    def countdown(days):
        return days and countdown(days - 1)

    def renew(): ...
    --- library/web.py
    from flask import Flask
    from library.loans import lend
    from library.shelves import Shelf

    app = Flask(__name__)

    @app.post("/loans")
    def borrow():
        return lend(Shelf())
    --- library/attic.py
    import atexit

    def _forgotten():
        return _only_for_the_forgotten()

    def _only_for_the_forgotten(): ...

    class _Trunk:
        def open(self): ...

    def _callback(): ...
    def _named_in_a_string(): ...
    def _visit_box(): ...

    @atexit.register
    def _registered(): ...

    class _Used:
        def __init__(self): ...
        def __len__(self): ...
        def _repr_html_(self): ...
        def _maybe_called(self): ...
        def _never_called(self): ...

    def tidy(anything, kind):
        anything._maybe_called()
        anything.hook = lambda: 1
        getattr(anything, f"_visit_{kind}")
        return sorted(_Used(), key=_callback), "_named_in_a_string"

    tidy(None, "box")
    --- tests/conftest.py
    import pytest
    from library.shelves import Trolley

    @pytest.fixture
    def trolley():
        return Trolley()
    --- tests/test_web.py
    from library.web import app

    def test_borrow():
        app.test_client().post("/loans")
    --- tests/test_shelves.py
    import unittest
    from library.shelves import unlock

    def helper():
        unlock()

    def test_unlock():
        helper()

    def test_trolley(trolley):
        assert trolley

    def test_nothing(): ...

    class Locked(unittest.TestCase):
        def setUp(self):
            unlock()

        def test_locked(self): ...
"""


@pytest.fixture(scope="session", params=["embedded", pytest.param("neo4j", marks=pytest.mark.servers)])
def library(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    graph_url = server_url("GRAPH") if request.param == "neo4j" else None
    with Codewitness(Settings.load(home=folder / "home", graph_url=graph_url, query_timeout=120)) as witness:
        witness.index(write_tree(folder / "library", LIBRARY))
        yield witness
        witness.delete("library")
