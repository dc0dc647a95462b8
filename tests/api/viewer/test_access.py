"""Sessions, forged forms, roles and project lists."""

import re

import pytest

from codewitness.records import jobs, keys, projects, sign_ins
from codewitness.records.callers import Caller
from codewitness_api.app import create_app
from tests.api.viewer.helpers import Visitor, text_of

SIGNED_OUT = ("viewer.static_file", "viewer.sign_in_form", "viewer.use_link")


@pytest.fixture(scope="module")
def secret(site):
    """An admin's record about `vault`."""
    record = site.answer({"question": "Where is combination defined?", "projects": ["vault"]})
    return {**record, "seq": jobs.find(site.db, record["id"]).event_seq, "commit": record["snapshots"][0]["commit"]}


def addresses(site, method):
    rules = create_app(site.witness.backends.settings).url_map.iter_rules()
    own = [rule for rule in rules if rule.endpoint.startswith("viewer.") and rule.endpoint not in SIGNED_OUT]
    paths = [rule.rule.replace("<any(jsonl, csv):form>", "csv") for rule in own if method in rule.methods]
    assert len(paths) >= 10
    return [re.sub("<.+?>", "1", path) for path in paths]


def test_every_page_and_form_needs_a_session(site):
    stranger = Visitor(site)
    replies = [stranger.get(path) for path in addresses(site, "GET")]
    replies += [stranger.post(path, csrf="") for path in addresses(site, "POST") if path != "/sign-in"]
    assert {(each.status_code, each.headers["Location"].partition("?")[0]) for each in replies} == {(303, "/sign-in")}


def test_every_form_needs_the_token_of_its_own_session(site, admin):
    for token in ("", "é", Visitor(site, site.admin_key).token()):
        assert {admin.post(path, csrf=token).status_code for path in addresses(site, "POST")} == {403}
    assert admin.post("/sign-out", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert admin.get("/projects").status_code == 200


def test_the_cookie_is_hidden_from_scripts_and_opens_no_api_route(site):
    visitor = Visitor(site)
    cookie = visitor.sign_in(site.admin_key).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and "Secure" not in cookie
    assert site.admin_key not in cookie
    assert visitor.get("/api/projects").status_code == 401
    behind_a_proxy = Visitor(site).sign_in(site.admin_key, headers={"Origin": "https://code.example"})
    assert "Secure" in behind_a_proxy.headers["Set-Cookie"]


def test_a_session_ends_with_signing_out_or_with_its_key(site):
    key, text = keys.create(site.db, Caller("test"), "member")
    leaving, staying = Visitor(site, text), Visitor(site, text)
    kept = leaving.session.cookies.get_dict()
    leaving.post("/sign-out")
    assert leaving.get("/audit", cookies=kept).status_code == 303
    assert staying.get("/audit").status_code == 200
    keys.revoke(site.db, Caller("test"), key.id)
    assert staying.get("/audit").status_code == 303
    assert "unknown, or was revoked" in text_of(staying.sign_in(text))


def test_a_link_works_once_and_is_no_session(site):
    token = sign_ins.issue(site.db, "link", keys.authenticate(site.db, site.admin_key).id)
    first, second = Visitor(site), Visitor(site)
    assert second.get("/audit", cookies={"codewitness_session": token}).status_code == 303
    second.session.head(f"{site.url}/sign-in/{token}")
    assert first.get(f"/sign-in/{token}").headers["Location"] == "/"
    assert first.get("/audit").status_code == 200
    assert second.get(f"/sign-in/{token}").status_code == 410


@pytest.mark.parametrize("wanted", ["https://a.example", "//a.example", "/\\a.example", "/\t/a.example", "a", "/a\n"])
def test_signing_in_leads_to_no_other_site(site, wanted):
    assert Visitor(site).sign_in(site.admin_key, next=wanted).headers["Location"] == "/"


def test_a_limited_key_sees_nothing_of_another_project(site, admin, secret):
    limited = Visitor(site, site.new_key("admin", ["till"]))
    pages = [f"/answers/{secret['id']}", f"/audit/{secret['seq']}", f"/audit/{secret['seq']}.json", "/projects/vault"]
    for path in [*pages, f"/source/vault/{secret['commit']}?path=vault.py"]:
        assert (admin.get(path).status_code, limited.get(path).status_code) == (200, 404), path
    assert limited.get(f"/source/till/{secret['commit']}?path=vault.py").status_code == 404
    for path in ("/", "/audit", "/audit/export.jsonl", "/audit/export.csv", "/projects", "/overview", "/keys"):
        assert "vault" in admin.get(path).text and "vault" not in limited.get(path).text, path
    assert "Nothing was asked" in text_of(limited.get("/overview?project=vault"))
    for path in ("index", "settings", "secret", "delete"):
        assert limited.post(f"/projects/vault/{path}", confirm="vault").status_code == 404
    assert limited.post(f"/answers/{secret['id']}/replay").status_code == 404
    assert limited.post("/ask", text="List the routes.", project="vault").status_code == 404
    assert limited.post("/overview/verify").status_code == 403
    assert "Intact" in admin.get("/overview").text and "Intact" not in limited.get("/overview").text


@pytest.mark.parametrize("role", ["member", "auditor"])
def test_only_an_admin_manages(site, secret, role):
    visitor, before = Visitor(site, site.new_key(role)), projects.webhook_secret(site.db, "till")
    forms = ["/projects", *(f"/projects/till/{each}" for each in ("index", "settings", "secret", "delete"))]
    for path in [*forms, "/keys", "/keys/1/revoke", f"/audit/{secret['seq']}/erase"]:
        assert visitor.post(path, confirm="till", reason="x", source=str(site.folder)).status_code == 403, path
    assert projects.webhook_secret(site.db, "till") == before
    assert "Index now" not in text_of(visitor.get("/projects/till"))
    assert visitor.get("/keys").status_code == 403 and "/keys" not in visitor.get("/projects").text


def test_a_member_sees_only_its_own_records(site, secret):
    key = site.new_key("member")
    own, member = site.answer({"question": "Who calls enter?", "projects": ["till"]}, key), Visitor(site, key)
    assert member.get(f"/answers/{own['id']}").status_code == 200
    assert member.get(f"/answers/{secret['id']}").status_code == 404
    listed = text_of(member.get("/audit"))
    assert own["question"] in listed and secret["question"] not in listed
    assert "Requests1100% answered" in text_of(member.get("/overview"))
    assert member.post("/overview/verify").status_code == 403


def test_an_auditor_reads_and_replays_but_does_not_ask(site, secret):
    auditor = Visitor(site, site.new_key("auditor"))
    assert auditor.get("/").headers["Location"] == "/audit"
    assert auditor.post("/ask", text="List the routes.", project="till").status_code == 403
    assert auditor.post(f"/answers/{secret['id']}/replay", latest=1).status_code == 403
    assert "Only members and admins may ask again." in text_of(auditor.get(f"/answers/{secret['id']}"))
    replayed = auditor.post(f"/answers/{secret['id']}/replay").headers["Location"]
    site.work()
    assert "Same result" in text_of(auditor.get(replayed))


def test_pages_fail_as_pages_under_a_strict_policy_and_the_api_as_problems(admin):
    for path, status in {"/": 200, "/nowhere": 404, "/audit/999999": 404, "/ask": 405}.items():
        reply = admin.get(path)
        assert (reply.status_code, reply.headers["Content-Type"]) == (status, "text/html; charset=utf-8")
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert admin.get("/api/nowhere").json()["code"] == "not_found"
    assert admin.post("/ask", text="x" * 200_000).status_code == 413
