"""What the pages show and what their forms do, with no script running."""

import html
import re

import pytest
from sqlalchemy import update

from codewitness.records import audit, jobs, projects
from codewitness.records.tables import audit_events
from codewitness_api.viewer.asking import EXAMPLES
from codewitness_api.viewer.highlighting import compare_cypher, source_lines
from tests.api.conftest import idle_api
from tests.api.viewer.helpers import Visitor, text_of
from tests.support import write_tree


def answer_page(site, admin, **body):
    reply = admin.get(f"/answers/{site.answer({'projects': ['till'], **body})['id']}")
    assert reply.status_code == 200
    return reply


def arrows(reply):
    found = re.findall(r'class="arrow( loose)?"[^>]*><title>(.*?)</title>', reply.text)
    return {html.unescape(sentence) + " (dashed)" * bool(loose) for loose, sentence in found}


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_is_answered_without_a_model(site, admin, example):
    assert re.search("answered .*complete analysis, no model", text_of(answer_page(site, admin, question=example)))


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("callers", {"symbol": "check"}, {"enter calls check", "peek calls check"}),
        ("callees", {"symbol": "enter"}, {"enter calls check"}),
        ("subclasses", {"symbol": "Payment"}, {"Card inherits from Payment (dashed)"}),
        ("callees", {"symbol": "charge", "depth": 2}, {"Card.charge calls enter", "enter calls check"}),
        ("call_path", {"symbol": "charge", "target": "check"}, {"Card.charge calls enter", "enter calls check"}),
        ("blast_radius", {"symbol": "check"}, {"enter calls check", "peek calls check", "Card.charge calls enter"}),
        ("longest", {}, set()),
    ],
)
def test_the_drawing_of_an_analysis(site, admin, name, arguments, expected):
    record = site.witness.analyse(name, projects=["till"], **arguments)
    assert arrows(admin.get(f"/answers/{record.id}")) == expected


@pytest.mark.parametrize("returned", ["p", "a, r, b", "collect(r)"])
def test_the_drawing_of_returned_relationships(site, admin, returned):
    reply = answer_page(site, admin, cypher=f"MATCH p = (a:Class)-[r:INHERITS_FROM]->(b) RETURN {returned}")
    assert arrows(reply) == {"Card inherits from Payment"}


def test_rows_of_any_shape_are_shown(site, admin):
    odd = "1 AS path, {path: 2, id: 3, label: 4} AS a, [[], {}] AS b, null AS via, {from: '', to: '', label: ''} AS c"
    assert "list of 2" in text_of(answer_page(site, admin, cypher=f"RETURN {odd}, [] AS qualified_name"))


def test_a_call_through_a_base_is_not_drawn_as_a_direct_one(site, admin):
    tree = "--- a.py\nclass A:\n    def go(self): ...\nclass B(A):\n    def go(self): ...\n"
    tree += "def run(a: A):\n    a.go()\n"
    site.witness.index(write_tree(site.folder / "base", tree), project="base", vectors=False)
    drawings = {"callers": {"run calls a.A.go"}, "blast_radius": {"run calls A.go", "B.go overrides A.go"}}
    for name, expected in drawings.items():
        record = site.witness.analyse(name, projects=["base"], symbol="B.go")
        assert arrows(admin.get(f"/answers/{record.id}")) == expected


def test_an_unresolved_call_and_an_import_cycle_lead_to_their_source(site, admin):
    tree = "--- a.py\nimport b\nclass A:\n    def go(self): ...\nclass B:\n    def go(self): ...\n"
    tree += "--- b.py\nimport a\ndef run(thing):\n    thing.go()\n"
    site.witness.index(write_tree(site.folder / "knot", tree), project="knot", vectors=False)
    callers = answer_page(site, admin, question="Who calls A.go?", projects=["knot"])
    address = html.unescape(re.search(r'could not be resolved.*?href="(.*?)"', callers.text)[1])
    assert re.findall(r'id="L(\d+)" class="marked', admin.get(address).text) == ["3"]
    cycles = answer_page(site, admin, question="Are there import cycles?", projects=["knot"])
    assert arrows(cycles) == {"a imports b", "b imports a"}


def test_a_waiting_question_shows_its_status_and_can_be_cancelled(admin):
    address = admin.post("/ask", text="Who calls check?", project="till").headers["Location"]
    waiting = admin.get(address)
    assert "Waiting for a worker" in text_of(waiting) and 'http-equiv="refresh"' in waiting.text
    admin.post(f"{address}/cancel")
    assert "Cancelled by key:" in text_of(admin.get(address))


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"text": "Who calls check?"}, "Say which project"),
        ({"text": "y" * 2001, "project": "till"}, "the limit is 2,000"),
        ({"text": "RETURN $a", "mode": "cypher", "parameters": "[1", "project": "till"}, "a JSON object"),
    ],
)
def test_a_refused_question_stays_in_the_box(admin, form, message):
    reply = admin.post("/ask", **form)
    assert reply.status_code == 422 and message in text_of(reply)
    assert f">{form['text']}</textarea>" in reply.text


def test_bad_filters_and_places_are_explained(site, admin):
    source = f"/source/till/{projects.find(site.db, 'till').commit}"
    for path, status, message in [
        ("/audit?since=soon", 422, "is not a time"),
        ("/audit?cursor=x", 422, "The cursor"),
        ("/audit?text=%00nothing", 200, "No event fits"),
        (f"{source}?path=../vault/vault.py", 404, "is not an indexed file"),
        (f"{source}?path=till/auth.py&lines=a", 422, "Write the lines"),
        (f"{source}?path=till/auth.py&lines=2-999999999", 200, "def enter"),
        ("/source/till/0000000?path=till/auth.py", 404, "No source"),
    ]:
        reply = admin.get(path)
        assert reply.status_code == status and message in text_of(reply), path


def test_an_erased_record_keeps_its_pages_but_not_its_text(site, admin):
    record = site.answer({"question": "Who calls hunter2?", "projects": ["till"]})
    seq = jobs.find(site.db, record["id"]).event_seq
    assert "hunter2" in text_of(admin.get("/overview"))
    assert admin.post(f"/audit/{seq}/erase", reason="A password.").status_code == 303
    for path in (f"/audit/{seq}", f"/answers/{record['id']}", "/audit", "/overview", "/"):
        reply = admin.get(path)
        assert reply.status_code == 200 and "hunter2" not in reply.text
    kept = site.get(f"/api/query/{record['id']}").json()
    assert (kept["question"], kept["outcome"], kept["route"]) == ("", "not_found", "analysis")
    assert "An erased record not found" in text_of(admin.get(f"/answers/{record['id']}"))


def test_a_project_is_added_changed_and_deleted(site, admin):
    refused = admin.post("/projects", source="https://me:hunter3@git.example/a.git", token="hunter4")
    assert refused.status_code == 403 and "GIT_HOSTS" in text_of(refused) and "hunter" not in refused.text
    assert "Enter the credential again" in refused.text
    added = admin.post("/projects", source=str(site.folder / "missing"))
    secret = projects.webhook_secret(site.db, "missing")
    assert added.status_code == 201 and secret in added.text and "has been updating" in text_of(admin.get("/projects"))
    site.work()
    failed = admin.get("/projects/missing")
    assert "last run failed" in text_of(failed) and secret not in failed.text
    assert "The last run failed." in text_of(Visitor(site, site.new_key("member")).get("/projects/missing"))

    assert "is not a cron line" in text_of(admin.post("/projects/missing/settings", schedule="often"))
    admin.post("/projects/missing/settings", source=str(site.folder / "missing"), ref="", schedule="@daily")
    assert projects.find(site.db, "missing").schedule == "@daily" and not jobs.unfinished(site.db, "index")
    renewed = admin.post("/projects/missing/secret")
    assert secret != projects.webhook_secret(site.db, "missing") in renewed.text

    assert admin.post("/projects/missing/delete", confirm="other").status_code == 422
    admin.post("/projects/missing/delete", confirm="missing")
    site.work()
    assert admin.get("/projects/missing").status_code == 404


def test_an_event_of_every_kind_has_a_page(site, admin):
    site.post("/api/query", {"question": " "})
    site.post("/api/webhooks/till", {}, key="")
    site.answer({"cypher": "CREATE (n)", "projects": ["till"]})
    site.answer({"search": "token", "projects": ["till"]})
    kinds = {(event["kind"], event["outcome"]): event for event in site.events()}
    assert {"index", "key", "project", "webhook", "question", "cypher", "search"} <= {kind for kind, _ in kinds}
    for event in kinds.values():
        assert event["hash"] in admin.get(f"/audit/{event['seq']}").text


def test_a_new_service_says_what_to_do_and_pages_and_verifies_its_log(settings):
    with idle_api(settings) as api:
        admin = Visitor(api, api.admin_key)
        for path, words in {"/": "Add a project", "/projects": "No project", "/overview": "Nothing was asked"}.items():
            assert words in text_of(admin.get(path))
        with api.db.write() as connection:
            for number in range(60):
                audit.append(connection, "question", "test", "", f"Question {number}?", {}, outcome="refused")
        older = html.unescape(re.search(r'rel="next" href="(.*?)"', admin.get("/audit?kind=question").text)[1])
        assert re.findall(r"Question (\d+)", admin.get(older).text) == list("9876543210")
        assert "Key " not in text_of(admin.get(older))

        assert "Broken. Event 62 was removed" in text_of(admin.post("/overview/verify", head=f"99:{'0' * 64}"))
        assert "Intact. 61 events" in text_of(admin.get("/overview"))
        with api.db.write() as connection:
            connection.execute(update(audit_events).where(audit_events.c.seq == 7).values(caller="other"))
        assert "Broken. Event 7 was altered" in text_of(admin.get("/overview"))


@pytest.mark.parametrize("path", ["a.py", "a.ts", "a.go", "A.java", "a.rs", "Makefile"])
def test_highlighting_keeps_line_numbers_and_shows_hidden_characters(path):
    lines = source_lines('\n\nx = """<b>\n\u2028 \x0c"""\n# \u202eevil\n', path)
    plain = [html.unescape(re.sub("<.*?>", "", line)) for line in lines]
    assert plain == ["", "", 'x = """<b>', '\u2028 \\x0c"""', "# \\u202eevil"]


def test_only_the_words_that_the_gate_changed_are_marked():
    before, after = compare_cypher("MATCH (c:class)\n  RETURN c", "MATCH (c:Class) RETURN c LIMIT 5")
    changes = re.findall("<(del|ins)>(.*?)</(?:del|ins)>", re.sub("</?span.*?>", "", str(before + after)))
    assert changes == [("del", "class"), ("ins", "Class"), ("ins", "LIMIT 5")]


def test_an_older_tab_saves_only_what_was_edited_in_it(site, admin):
    db = site.witness.backends.db
    shown = dict(re.findall(r'name="(shown_\w+)" value="([^"]*)"', admin.get("/projects/vault").text))
    form = {**shown, "source": shown["shown_source"], "ref": "", "schedule": ""}
    admin.post("/projects/vault/settings", **form | {"schedule": "@daily"})
    admin.post("/projects/vault/settings", **form)
    assert projects.find(db, "vault").schedule == "@daily"
    admin.post("/projects/vault/settings", **form | {"shown_schedule": "@daily"})
    assert not projects.find(db, "vault").schedule


def test_an_answer_shows_whether_it_is_complete(site, admin):
    assert "answered complete analysis" in text_of(answer_page(site, admin, question="who calls check?"))


def test_a_mended_arrow_and_the_place_of_a_syntax_error_are_shown(site, admin):
    mended = answer_page(site, admin, cypher="MATCH (f:Function)-[:CALLS]->(m:Module) RETURN f.name")
    assert "Repaired. Reversed" in text_of(mended)
    assert "(line 1, column 10)" in text_of(answer_page(site, admin, cypher="MATCH (f RETURN f"))
