import pytest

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
