import pytest

from tests.api.conftest import idle_api
from tests.llm.server import ModelServer, calls
from tests.support import commit, git


@pytest.mark.parametrize("as_url", [True, False])
def test_a_key_for_one_branch_cannot_read_another_through_its_history(api, tmp_path, as_url):
    folder = tmp_path / "repo"
    first = commit(folder, "--- a.py\ndef old(): ...\n")
    commit(folder, "--- a.py\ndef new(): ...\n")
    git(folder, "checkout", "-q", "-b", "private")
    private = commit(folder, "--- b.py\ndef classified(): ...\n")
    api.witness.index(folder.as_uri() if as_url else folder, project="public", ref="main")

    def changes(base, key):
        pending = api.get("/api/analysis/changes", params={"base": base}, headers={"Prefer": "wait=0"}, key=key)
        api.work()
        return api.get(pending.headers["Location"], key=key)

    limited = api.new_key("member", ["public"])
    assert {row["name"] for row in changes(first, limited).json()["rows"]} == {"old", "new"}
    for name in ("private", private):
        assert changes(name, limited).json()["error"]["code"] == "not_found"
    owner = api.new_key("member")
    wide = changes("private", owner)
    assert "classified" in wide.text

    address = f"/api/query/{wide.json()['id']}"
    assert api.put(f"{address}/share", key=owner).json()["share"]["with_limited_keys"] is False
    assert api.get(address, key=api.new_key("member")).status_code == 200
    assert api.get(address, key=limited).status_code == 404


def test_a_comparison_with_another_projects_branch_is_read_only_by_keys_for_both(api, tmp_path):
    folder = tmp_path / "repo"
    commit(folder, "--- a.py\ndef common(): ...\n")
    git(folder, "checkout", "-q", "-b", "private")
    commit(folder, "--- b.py\ndef classified(): ...\n")
    for name, ref in (("public", "main"), ("private", "private")):
        api.witness.index(folder, project=name, ref=ref)
    record = api.witness.analyse("changes", base="private", projects="public")
    of_one, of_both = api.new_key("auditor", ["public"]), api.new_key("auditor", ["public", "private"])
    replay = api.post(f"/api/query/{record.id}/replay", key=of_both).json()
    api.work()

    for address in (f"/api/query/{record.id}", f"/api/query/{replay['id']}"):
        assert "classified" in api.get(address, key=of_both).text
        assert api.get(address, key=of_one).status_code == 404
    assert {event["id"] for event in api.events(project="private")} >= {record.id, replay["id"]}
    assert {record.id, replay["id"]}.isdisjoint(
        each["id"] for each in api.get("/api/audit", key=of_one).json()["items"]
    )


def test_a_branch_that_was_refused_to_an_agent_is_refused_to_its_replay(settings, tmp_path):
    folder = tmp_path / "repo"
    commit(folder, "--- a.py\ndef common(): ...\n")
    git(folder, "checkout", "-q", "-b", "private")
    commit(folder, "--- b.py\ndef classified(): ...\n")
    with ModelServer() as model, idle_api(model.configure(settings)) as api:
        api.witness.index(folder, project="public", ref="main", vectors=False)
        limited = api.new_key("member", ["public"])
        compare = ("run_analysis", {"name": "changes", "arguments": {"base": "private"}})
        model.script(calls(compare, ("read_file", {"path": "a.py"})), "It does nothing (a.py:1).")
        record = api.answer({"question": "How does booking work?"}, key=limited)
        pending = api.post(f"/api/query/{record['id']}/replay", key=limited)
        api.work()
        replay = api.get(pending.headers["Location"], key=limited)
    assert "classified" not in replay.text
    assert (record["route"], replay.json()["reproduced"]) == ("agent", True)
