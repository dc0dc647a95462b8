"""Every row of an answer can be had."""

import pytest

from codewitness import Codewitness, Settings
from tests.api.conftest import idle_api
from tests.llm.server import model_server, writes
from tests.support import write_tree

__all__ = ["model_server"]

CALLERS = [f"c{number}" for number in range(7)]
CODE = "--- a.py\ndef f(): ...\n" + "".join(f"def {name}(): f()\n" for name in CALLERS)
CYPHER = "MATCH (f)-[:CALLS]->(:Function {name: 'f'}) RETURN f.name AS name"
NO_WAIT = {"Prefer": "wait=0"}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    with idle_api(Settings.load(home=folder / "home", max_result_rows=3)) as api:
        api.witness.index(write_tree(folder / "many", CODE))
        api.folder = folder / "many"
        yield api


@pytest.mark.parametrize("body", [{"question": "who calls f?"}, {"question": "blast radius of f"}, {"cypher": CYPHER}])
def test_a_limit_replaces_the_default_and_is_kept_by_a_replay(api, body):
    records = [api.answer(body | limit) for limit in ({}, {"limit": 5}, {"limit": "all"})]
    assert [(len(each["rows"]), each["truncated"]) for each in records] == [(3, True), (5, True), (7, False)]
    assert [each["total"] for each in records] == ([None, None, 7] if "cypher" in body else [7, 7, 7])
    replayed = api.witness.replay(records[1]["id"])
    assert (replayed.reproduced, len(replayed.rows)) == (True, 5)


def test_a_ranking_takes_its_length_from_the_limit(api):
    assert len(api.witness.analyse("longest", limit=6).rows) == 6


@pytest.mark.parametrize("limit", [0, "most", 10**7])
def test_a_bad_limit_is_refused(api, limit):
    assert api.post("/api/query", {"question": "who calls f?", "limit": limit}).status_code == 422
    assert api.get("/api/analysis/callers", params={"symbol": "f", "limit": limit}).status_code == 422


def test_cursors_reach_the_rest_from_the_same_snapshot_with_one_more_record(api):
    records = [api.answer(body) for body in ({"question": "who calls f?"}, {"cypher": CYPHER})]
    api.witness.index(write_tree(api.folder, "--- a.py\ndef f(): ...\n"))
    for record in records:
        names, cursors, events = [], ["0"], len(api.events())
        while cursors[-1]:
            page = api.get(f"/api/query/{record['id']}/rows?limit=2&cursor={cursors[-1]}", headers=NO_WAIT).json()
            api.work()
            names += [row["name"] for row in page["items"]]
            cursors.append(page["next"])
        assert (names, len(api.events())) == (CALLERS, events + 1)
        assert page["truncated"] is False
    assert api.get(f"/api/query/{records[0]['id']}/rows", params={"cursor": cursors[-2]}).status_code == 422


def test_the_last_page_says_when_paging_cannot_reach_the_rest(api, model_server):
    api.witness.index(write_tree(api.folder, CODE))
    model_server.script(writes(CYPHER))
    with Codewitness(model_server.configure(api.witness.settings, llm_sees_rows=False)) as witness:
        record = witness.ask("Which functions have a name that rhymes with note?")
    page = {"next": "0"}
    while page["next"]:
        page = api.get(f"/api/query/{record.id}/rows", params={"cursor": page["next"]}, headers=NO_WAIT).json()
        api.work()
    assert (len(record.rows), page["truncated"]) == (3, True)
