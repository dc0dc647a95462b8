"""Keys, callers' names, deleted projects and forms' mistakes, with no script running."""

import html
import re

import pytest

from codewitness.records import jobs, keys, snapshots
from tests.api.viewer.helpers import MARKUP, Visitor, text_of
from tests.support import write_tree


def problems(reply):
    """The mistakes that a page shows, by the field that points at each."""
    shown = dict(re.findall(r'<p id="(\w+)-problem"[^>]*>(.*?)</p>', reply.text))
    assert list(shown) == re.findall(r'aria-describedby="(\w+)-problem" autofocus', reply.text)
    return {name: html.unescape(text) for name, text in shown.items()}


def test_a_key_is_made_listed_and_revoked(site, admin):
    made = admin.post("/keys", name=MARKUP, role="auditor", projects=["till", "vault"])
    secret = re.search(r"cw_\w+", made.text)[0]
    key = keys.authenticate(site.db, secret)
    assert (made.status_code, key.name, key.role, key.projects) == (201, MARKUP, "auditor", ["till", "vault"])
    listed = admin.get("/keys")
    assert f"{MARKUP} auditor till, vault {key.id}" in text_of(listed)
    assert secret not in listed.text and MARKUP not in listed.text
    after = admin.post(f"/keys/{key.id}/revoke").headers["Location"]
    assert f"The key {MARKUP} was revoked." in text_of(admin.get(after))
    assert keys.authenticate(site.db, secret) is None


def test_a_limited_admin_makes_and_sees_keys_only_within_its_projects(site):
    wider = keys.authenticate(site.db, site.new_key("member", ["till", "vault"], "vault keeper"))
    limited = Visitor(site, site.new_key("admin", ["till"]))
    assert limited.post("/keys", role="admin", projects="till").status_code == 201
    for form in ({"all_projects": "on"}, {"projects": "vault"}, {"projects": "absent"}):
        refused = limited.post("/keys", role="admin", **form)
        assert refused.status_code == 403 and "only make keys for those projects" in refused.text
    assert limited.post(f"/keys/{wider.id}/revoke").status_code == 404
    assert "vault" not in limited.get("/keys").text + limited.get("/audit").text


def test_an_auditor_sees_and_filters_by_names_and_exports_the_commit(site):
    record = site.answer({"question": "Who calls check?", "projects": ["till"]}, site.new_key("member", name="Grace"))
    auditor = Visitor(site, site.new_key("auditor", ["till"]))
    found = auditor.get("/audit?caller=grace")
    assert re.findall(r'title="Show only (\S+)">(.*?)<', found.text) == [(record["caller"], "Grace")]
    _, row = auditor.get("/audit/export.csv?caller=grace").text.splitlines()
    assert row.endswith(f",Grace,{record['snapshots'][0]['commit']}")
    event = text_of(auditor.get(f"/audit/{jobs.find(site.db, record['id']).event_seq}"))
    assert "CallerGrace" in event and " ".join(record["cypher"].split()) in event


def test_a_deleted_projects_records_stay_easy_to_find(site, admin):
    site.witness.index(write_tree(site.folder / "gone", "--- a.py\ndef one(): ...\n"), project="gone", vectors=False)
    record = site.answer({"question": "Where is one defined?", "projects": ["gone"]})
    its_own, other = (Visitor(site, site.new_key("auditor", [name])) for name in ("gone", "till"))
    admin.post("/projects/gone/delete", confirm="gone")
    for _ in ("while it is being deleted", "afterwards"):
        for visitor in (admin, its_own):
            for path in ("/projects", "/projects/gone"):
                assert 'href="/audit?project=gone"' in visitor.get(path).text
            assert ">gone (deleted)</option>" in visitor.get("/audit").text
            assert record["question"] in text_of(visitor.get("/audit?project=gone"))
        assert "gone" not in text_of(other.get("/projects")) + text_of(other.get("/audit"))
        assert "deleted" not in text_of(other.get("/projects/gone"))
        site.work()
    assert "auditor gone (deleted)" in text_of(admin.get("/keys"))
    assert "Its project was deleted, so it cannot be asked again." in text_of(admin.get(f"/answers/{record['id']}"))
    later = Visitor(site, site.new_key("auditor", ["gone"]))
    assert "Deleted" not in text_of(later.get("/projects"))

    site.witness.index(site.folder / "gone", project="gone", vectors=False)
    assert text_of(admin.get("/projects/gone")).count("succeeded") == 1
    assert "A deleted project" in text_of(its_own.get("/projects/gone"))


@pytest.mark.parametrize(
    ("path", "form", "name", "words"),
    [
        ("/projects", {"source": "https://git.example/a.git"}, "source", "is not allowed"),
        ("/projects", {"source": ""}, "source", "The source is empty"),
        ("/projects", {"name": "a b"}, "name", "cannot name a project"),
        ("/projects", {"name": "till"}, "name", "exists"),
        ("/projects", {"ref": "a..b"}, "ref", "cannot name a branch"),
        ("/projects", {"username": "me"}, "token", "Give a token"),
        ("/projects", {"deploy_key": "x" * 20_001}, "deploy_key", "Use at most 20,000 characters."),
        ("/projects/till/settings", {"schedule": "61 * * * *"}, "schedule", "Give the minute, hour"),
        ("/projects/till/delete", {"confirm": "other"}, "confirm", "nothing was deleted"),
        ("/keys", {"role": "member"}, "projects", "Tick either"),
        ("/keys", {"role": "member", "projects": "till", "all_projects": "on"}, "projects", "Tick either"),
        ("/keys", {"role": "member", "projects": "till", "name": "x" * 201}, "name", "Use at most 200 characters."),
        ("/audit/1/erase", {"reason": " "}, "reason", "Give a reason"),
    ],
)
def test_a_mistake_stands_at_its_field(site, admin, path, form, name, words):
    usual = {"source": str(site.folder / "new")} if path == "/projects" else {}
    reply = admin.post(path, **usual | form)
    [(field, message)] = problems(reply).items()
    assert reply.status_code >= 400 and field == name and words in message


@pytest.mark.parametrize(("module", "read"), [(jobs, "unfinished"), (snapshots, "live")])
def test_a_run_that_ends_while_the_projects_page_is_read_is_not_missed(site, admin, monkeypatch, module, read):
    source = write_tree(site.folder / read, "--- a.py\ndef one(): ...\n")
    site.post("/api/projects", {"name": read, "source": str(source)})

    def after_the_run(*arguments):
        monkeypatch.undo()
        site.work()
        return getattr(module, read)(*arguments)

    monkeypatch.setattr(module, read, after_the_run)
    reply = admin.get(f"/projects/{read}")
    assert reply.status_code == 200 and (f"{read} indexed" in text_of(reply) or "data-live" in reply.text)


def test_the_api_names_the_field_too(site):
    assert site.patch("/api/projects/till", {"schedule": "often"}).json()["field"] == "schedule"
    assert "field" not in site.get("/api/projects/absent").json()
