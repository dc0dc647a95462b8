"""The bundled example as two projects, with a library and a project that only some keys may see."""

import json
import shutil

import pytest

from codewitness import Settings
from codewitness.analyses import hits
from codewitness.llm.prompt import JOINS, describe_projects
from tests.api.conftest import idle_api
from tests.support import ROOT, commit, write_tree

BAKERY = ["kitchen", "shop-web"]
SCALES = """
    --- pyproject.toml
    [project]
    name = "scales"
    version = "2.0.0"
    --- scales/__init__.py
    from .core import Scale, tare
    --- scales/core.py
    class Scale:
        def weigh(self): ...
    def tare(): ...
    def _unused(): ...
"""
SECRET = """
    --- requirements.txt
    scales==1.4
    --- classified.py
    import redis, requests
    from scales import Scale
    from scales.core import tare
    class Precise(Scale): ...
    def spy(address):
        tare()
        requests.get(address)
        requests.get("http://kitchen/menu")
        redis.Redis().publish("nobody.listens", "")
    --- tests/test_classified.py
    from classified import spy
    def test_spy(): spy("")
"""


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("systems")
    with idle_api(Settings.load(home=folder / "home", embeddings=False)) as api:
        for name, service in zip(BAKERY, ("kitchen", "storefront"), strict=True):
            api.witness.index(ROOT / "examples" / "bakery" / service, project=name)
        api.base = commit(folder / "scales", SCALES.replace("def tare(): ...", "def tare(): return 0"))
        commit(folder / "scales", SCALES)
        api.witness.index(folder / "scales", project="scales")
        api.witness.index(write_tree(folder / "secret", SECRET), project="secret")
        api.folder = folder
        yield api


def names(record):
    return [(row["project"], row["name"]) for row in record.rows]


def codes(record):
    return {caveat.code for caveat in record.caveats}


def test_a_blast_radius_crosses_requests_and_messages_with_no_combined_database(api):
    record = api.witness.analyse("blast_radius", symbol="price_of", depth=9, projects=BAKERY)
    assert {("shop-web", "checkout"), ("shop-web", "sendReceipt")} < set(names(record))
    assert ("shop-web", "loadMenu") not in names(record)
    [chain] = [row["chain"] for row in record.rows if row["name"] == "placeOrder"]
    assert [(edge["type"], edge["project"], edge["line"]) for edge in chain] == [
        ("CALLS", "kitchen", 29),
        ("CALLS", "kitchen", 18),
        ("HANDLES", "kitchen", 16),
        ("REQUESTS", "shop-web", 10),
    ]
    assert not (api.folder / "home" / "graphs" / "combined").exists()
    assert [snapshot.project for snapshot in record.snapshots] == BAKERY
    replayed = api.witness.replay(record.id)
    assert replayed.reproduced and replayed.rows == record.rows


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("who calls tare?", [("secret", "spy")]),
        ("who calls price_of?", [("kitchen", "save_order")]),
        ("who calls Scale.weigh?", []),
        ("who calls show_menu?", [("secret", "spy"), ("shop-web", "loadMenu")]),
        ("what subclasses scales.core.Scale?", [("secret", "Precise")]),
        ("where is tare defined?", [("scales", "tare")]),
    ],
)
def test_callers_and_subclasses_need_no_combined_database(api, question, found):
    combined = api.folder / "home" / "graphs" / "combined"
    shutil.rmtree(combined, ignore_errors=True)
    assert (names(api.witness.ask(question, projects="*")), combined.exists()) == (found, False)


def test_what_nothing_uses_counts_the_uses_of_other_projects(api):
    assert ("kitchen", "POST /orders") in names(api.witness.ask("which routes does nobody call?", projects="kitchen"))
    assert not {"POST /orders", "GET /menu"} & {
        name for _, name in names(api.witness.ask("which routes does nobody call?", projects="*"))
    }


def test_rows_in_many_projects_are_the_same_and_say_that_their_cypher_was_not_run(api, monkeypatch):
    proved = api.witness.analyse("blast_radius", symbol="price_of", projects=BAKERY)
    monkeypatch.setattr(hits, "_MOST_DATABASES", 1)
    unproved = api.witness.analyse("blast_radius", symbol="price_of", projects=BAKERY)
    assert (unproved.rows, codes(unproved) - codes(proved)) == (proved.rows, {"cypher_not_run"})


def test_the_other_walks_cross_too(api):
    path = api.witness.analyse("call_path", symbol="checkout", target="price_of", projects=BAKERY)
    assert [name for _, name in names(path)][:3] == ["checkout", "placeOrder", "POST /orders"]
    assert names(api.witness.analyse("tests", symbol="show_menu", projects="*")) == [("secret", "test_spy")]
    assert names(api.witness.ask("what subclasses scales.core.Scale?", projects="*")) == [("secret", "Precise")]
    dead = names(api.witness.analyse("dead_code", projects="*"))
    assert ("scales", "_unused") in dead and ("scales", "tare") not in dead


def test_a_commit_of_a_library_affects_its_users(api):
    record = api.witness.analyse("changes", base=api.base, repository="scales", projects="*")
    assert {(row["project"], row["name"], row["change"]) for row in record.rows} >= {
        ("scales", "tare", "altered"),
        ("secret", "spy", "affected"),
        ("secret", "test_spy", "test"),
    }


def test_links_topics_and_packages_are_listed(api):
    links = api.witness.analyse("service_links", projects="*")
    assert [(row["from_service"], row["via"], row["key"], row["to_path"]) for row in links.rows] == [
        ("kitchen", "queue", "orders.created", "src/server.js"),
        ("secret", "http", "GET /menu", "app.py"),
        ("secret", "library", "scales", "scales/core.py"),
        ("shop-web", "http", "GET /menu", "app.py"),
        ("shop-web", "http", "POST /orders", "app.py"),
    ]
    assert links.complete is False and any("classified.py:7" in caveat.message for caveat in links.caveats)
    assert names(api.witness.analyse("service_links", key="POST /orders", projects="*")) == [("shop-web", "placeOrder")]
    assert api.witness.analyse("service_links", to="kitchn", projects="*").outcome == "not_found"
    assert [row["topic"] for row in api.witness.analyse("topics", unmatched=True, projects="*").rows] == [
        "nobody.listens"
    ]
    assert names(api.witness.ask("who consumes orders.created?", projects=BAKERY)) == [("shop-web", "sendReceipt")]
    asked = api.witness.ask("which front-end code calls GET /menu?", projects="*")
    assert names(asked) == [("shop-web", "loadMenu")]
    [row] = api.witness.analyse("dependents", package="axios", projects="*").rows
    assert (row["project"], row["version"]) == ("shop-web", "^1.7.0")


def test_a_request_of_another_project_that_was_not_followed_makes_a_radius_incomplete(api):
    assert api.witness.analyse("blast_radius", symbol="create_order", projects=BAKERY).complete is True
    assert api.witness.analyse("blast_radius", symbol="create_order", projects="*").complete is False


def test_an_answer_says_that_a_user_was_left_out_or_pins_another_version(api):
    assert "other_projects" in codes(api.witness.ask("who calls tare?", projects="scales"))
    both = api.witness.ask("who calls tare?", projects=["scales", "secret"])
    assert names(both) == [("secret", "spy")]
    assert "other_version" in codes(both) and "other_projects" not in codes(both)


@pytest.mark.parametrize("question", ["what is the blast radius of tare?", "list the service links"])
def test_a_key_learns_nothing_of_a_project_outside_its_list(api, question):
    record = api.answer({"question": question, "projects": ["*"]}, key=api.new_key("member", [*BAKERY, "scales"]))
    assert (record["outcome"], record["complete"]) == ("answered", True)
    assert not any(word in json.dumps(record) for word in ("secret", "classified", "other_projects"))


def test_the_joins_that_a_model_is_shown_find_the_links(api):
    found = [
        {
            tuple(row.values())
            for row in api.witness.cypher(f"{join} RETURN a.name AS a, b.name AS b", projects="*").rows
        }
        for join in JOINS.values()
    ]
    assert found == [
        {("loadMenu", "show_menu"), ("spy", "show_menu"), ("placeOrder", "create_order")},
        {("create_order", "sendReceipt")},
        {("spy", "tare")},
    ]
    assert all(join in describe_projects(BAKERY) for join in JOINS.values())


def test_a_request_in_a_template_is_a_gap_of_the_links_and_one_in_a_test_is_not(api, tmp_path):
    pages = """
        --- index.html
        <h1>Menu</h1>
        <script>fetch("/menu")</script>
        --- tests/test_pages.py
        import bottle, requests
        def test_page(url): open("a" b)
    """
    api.witness.index(write_tree(tmp_path, pages), project="pages")
    try:
        [caveat] = api.witness.analyse("service_links", projects="pages").caveats
    finally:
        api.witness.delete("pages")
    assert caveat.code == "unread_link" and "index.html:2" in caveat.message
