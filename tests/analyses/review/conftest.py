import pytest

from codewitness import Codewitness
from tests.support import commit, git, write_tree

MILL = """
    --- .codewitness.toml
    [[rules]]
    name = "grain knows no web"
    never = "modules in mill/grain/ that import modules in mill/web/"
    --- requirements.txt
    fastapi==0.115.0
    pyyaml==5.4
    --- uv.lock
    [[package]]
    name = "pyyaml"
    version = "5.4"
    dependencies = [{ name = "cython" }]
    [[package]]
    name = "cython"
    version = "1"
    --- README.md
    A mill.
    --- prices.csv
    rye,3
    --- mill/__init__.py
    --- mill/grain/__init__.py
    --- mill/grain/stones.py
    def grind(kilos):
        flour = kilos * 0.8
        return round(flour)

    def dress(stone):
        return stone

    class Sieve:
        def shake(self, flour):
            return flour - 1
    --- mill/grain/sacks.py
    import yaml
    from mill.grain.stones import grind

    def fill(kilos):
        return grind(kilos)

    def label():
        return yaml.safe_dump({})
    --- mill/grain/old.py
    from mill.web import api
    --- mill/web/__init__.py
    --- mill/web/api.py
    from fastapi import APIRouter, FastAPI

    router = APIRouter(prefix="/sacks")

    @router.get("/count")
    def count():
        return 1

    app = FastAPI()
    app.include_router(router)
    --- tests/test_fill.py
    from mill.grain.sacks import fill

    def test_fill():
        assert fill(10) == 8
    --- tests/test_label.py
    from mill.grain.sacks import label

    def test_label():
        assert label()
    --- tests/test_api.py
    from fastapi.testclient import TestClient
    from mill.web.api import app

    def test_count():
        assert TestClient(app).get("/sacks/count")
"""
ALL_TESTS = ["tests/test_api.py", "tests/test_fill.py", "tests/test_label.py"]


class Branch:
    """A working tree on a branch of its own. Edits stay uncommitted."""

    def __init__(self, witness, folder):
        self.witness, self.folder = witness, folder

    def write(self, text):
        write_tree(self.folder, text)

    def replace(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text
        (self.folder / path).write_text(text.replace(old, new))

    def review(self, **arguments):
        self.witness.index(self.folder)
        return self.witness.analyse("review", **{"projects": "mill", **arguments})

    def test_files(self):
        return [row["path"] for row in self.review(tests=True).rows]


@pytest.fixture(scope="package")
def mill(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    start = commit(folder / "mill", MILL)
    with Codewitness(home=folder / "home", embeddings=False, query_timeout=120) as witness:
        yield Branch(witness, folder / "mill"), start


@pytest.fixture
def branch(mill):
    branch, start = mill
    git(branch.folder, "checkout", "-qfB", "work", start)
    git(branch.folder, "branch", "-f", "main", start)
    git(branch.folder, "clean", "-qfd")
    return branch


def named(record, change):
    return {row["name"] for row in record.rows if row["change"] == change}


def caveats(record):
    return {each.code: each.message for each in record.caveats}
