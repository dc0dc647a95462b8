"""Sharing an answer, over REST and in the viewer."""

import pytest

from codewitness.records import audit, jobs, snapshots
from tests.api.conftest import idle_api
from tests.api.viewer.helpers import Visitor, text_of
from tests.support import write_tree


@pytest.fixture
def owner(site):
    return site.new_key("member", name="Ada")


def asked(site, key, *projects):
    """The id of a new record."""
    return site.answer({"question": "Who calls enter?", "projects": list(projects or ["till"])}, key)["id"]


def share_events(site, record):
    return [event for event in site.events(kind="share") if event["id"] == record]


def test_sharing_opens_a_record_until_it_is_stopped_and_both_acts_are_logged(site, owner):
    record, colleague = asked(site, owner), site.new_key("member", ["till"])
    address = f"/api/query/{record}"
    assert site.get(address, key=colleague).status_code == 404
    assert site.get(f"{address}/share", key=owner).json() == {"share": None}

    first, repeated = (site.put(f"{address}/share", key=owner).json() for _ in range(2))
    assert first == repeated and first["share"]["caller_name"] == "Ada"
    assert site.get(address, key=colleague).json() == site.get(address, key=owner).json()
    assert site.get(f"{address}/rows", key=colleague).json()["items"]
    assert site.post(f"{address}/replay", key=colleague).status_code == 202
    site.work()
    assert [event["kind"] for event in site.get("/api/audit", key=colleague).json()["items"]] == ["replay"]

    assert site.delete(f"{address}/share", key=owner).status_code == 204
    assert site.get(address, key=colleague).status_code == 404
    logged = [(each["outcome"], each["caller_name"], each["projects"]) for each in share_events(site, record)]
    assert logged == [("unshared", "Ada", ["till"]), ("shared", "Ada", ["till"])]


def test_a_key_that_lacks_one_of_its_projects_cannot_tell_a_shared_record_from_none(site, owner):
    record, missing = asked(site, owner, "till", "vault"), "0" * 32
    site.put(f"/api/query/{record}/share", key=owner)
    assert site.get(f"/api/query/{record}", key=site.new_key("member", ["till", "vault"])).status_code == 200
    for role in ("member", "auditor", "admin"):
        key = site.new_key(role, ["till"])
        for method, tail in [("GET", ""), ("GET", "/rows"), ("POST", "/replay"), ("GET", "/share"), ("PUT", "/share")]:
            shared, absent = (site.request(method, f"/api/query/{each}{tail}", key=key) for each in (record, missing))
            assert (shared.status_code, shared.text.replace(record, missing)) == (404, absent.text)
        assert record not in site.get("/api/audit/export", key=key).text


def test_only_an_admin_or_the_member_who_asked_decides(site, owner):
    record, auditor = asked(site, owner), site.new_key("auditor")
    assert site.put(f"/api/query/{record}/share", key=site.new_key("member")).status_code == 404
    copy = site.post(f"/api/query/{record}/replay", key=auditor).json()["id"]
    assert site.put(f"/api/query/{copy}/share").status_code == 409
    site.work()
    for each in (record, copy):
        assert site.put(f"/api/query/{each}/share", key=auditor).status_code == 403
    assert site.put(f"/api/query/{record}/share").status_code == 200
    assert site.delete(f"/api/query/{record}/share", key=site.new_key("member")).status_code == 403
    assert site.delete(f"/api/query/{record}/share", key=owner).status_code == 204


def test_erasing_the_act_leaves_the_record_and_erasing_the_record_leaves_no_text(site, owner):
    record, colleague = asked(site, owner), site.new_key("member")
    site.put(f"/api/query/{record}/share", key=owner)
    copy = site.post(f"/api/query/{record}/replay", key=colleague).json()["id"]
    site.work()
    [act] = share_events(site, record)
    assert "enter" not in site.get(f"/api/audit/{act['seq']}").text
    site.post(f"/api/audit/{act['seq']}/erase", {"reason": "A test."})
    assert snapshots.read_by(site.db, record)
    assert all(site.get(f"/api/query/{each}", key=colleague).json()["rows"] for each in (record, copy))

    site.post(f"/api/audit/{jobs.find(site.db, record).event_seq}/erase", {"reason": "A test."})
    site.work()
    assert [site.get(f"/api/query/{each}", key=colleague).json()["question"] for each in (record, copy)] == ["", ""]
    assert audit.verify(site.db).intact


def test_a_colleague_is_told_what_to_do_and_then_what_it_may_do(site, owner):
    address = f"/answers/{asked(site, owner)}"
    ada, colleague = Visitor(site, owner), Visitor(site, site.new_key("member", ["till"]))
    assert "ask them to share it" in text_of(colleague.get(address))
    ada.post(f"{address}/share")
    assert f"Stop sharing {site.url}{address}" in text_of(ada.get(address))
    seen = text_of(colleague.get(address))
    assert "Shared by Ada" in seen and "Any key that covers till" in seen and "Ask again" in seen
    assert "Stop sharing" not in seen and "Audit record" not in seen and "vault" not in seen
    ada.post(f"{address}/share", stop=1)
    assert colleague.get(address).status_code == 404


def test_a_procedures_rows_stay_from_limited_keys_and_sharing_keeps_to_the_rate_limit(settings, tmp_path):
    with idle_api(settings.replace(allowed_procedures=("db.labels",), rate_limit=3)) as api:
        api.witness.index(write_tree(tmp_path / "a", "--- a.py\ndef one(): ...\n"), project="a", vectors=False)
        limited, statuses = api.new_key("member", ["a"]), {}
        queries = {"procedure": "CALL db.labels() YIELD label", "subquery": "CALL { RETURN 1 AS label }"}
        for name, query in queries.items():
            record = api.answer({"cypher": f"{query} RETURN label"})
            assert record["rows"]
            address = f"/api/query/{record['id']}"
            api.put(f"{address}/share")
            statuses[name] = api.get(address, key=limited).status_code
        assert statuses == {"procedure": 404, "subquery": 200}
        assert [api.request(method, f"{address}/share").status_code for method in ("DELETE", "PUT")] == [204, 429]
