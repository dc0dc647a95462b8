"""Sharing and administering in headless Chromium."""

import csv
import re

import pytest
from playwright.sync_api import expect

from codewitness.records import projects
from tests.api.viewer.browsing import ask, press, region, sign_in, visiting
from tests.api.viewer.helpers import TILL
from tests.service.conftest import stack_settings
from tests.service.harness import Served
from tests.support import commit, git

pytestmark = [pytest.mark.browser, pytest.mark.slow]

PHONE = {"width": 360, "height": 640}
LONG_NAME = "Payments" + "W" * 92


@pytest.fixture(params=["embedded", pytest.param("servers", marks=pytest.mark.servers)])
def service(request, tmp_path):
    if request.param == "embedded":
        yield request.getfixturevalue("served")
        return
    with stack_settings("servers", tmp_path) as settings, Served(settings, tmp_path / "log") as served:
        served.folder = tmp_path
        yield served
        assert "Traceback" not in served.server.output


def add_repository(served, name):
    commit(served.folder / name, "--- a.py\ndef one(): ...\n")
    served.add_project(name, (served.folder / name).as_uri())
    return served.folder / name


def make_key(page, name, role, project):
    page.goto("/keys")
    page.get_by_label("Name").fill(name)
    page.get_by_role("radio", name=role).check()
    page.get_by_role("checkbox", name=project).check()
    press(page, "Make the key")
    return region(page, "New key").locator("pre").inner_text()


def fits_a_phone(page, *paths):
    for path in paths:
        assert page.goto(path).status == 200, path
        page.evaluate("document.querySelectorAll('details:not(.picker)').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path


def test_a_team_asks_shares_audits_and_deletes_on_a_phone_with_a_long_project_name(browser, service):
    """The tour of the pages, on the embedded stores and on PostgreSQL and Neo4j."""
    repository = service.folder / "tour"
    head = commit(repository, TILL)
    with visiting(browser, service.url, service.admin_key) as admin, visiting(browser, service.url) as other:
        for page in (admin, other):
            page.set_viewport_size(PHONE)
        admin.goto("/projects")
        admin.get_by_label("Git URL or folder").fill(repository.as_uri())
        admin.get_by_label("Name", exact=True).fill(LONG_NAME)
        press(admin, "Add and index")
        expect(admin.get_by_role("heading", level=1)).to_have_text(f"{LONG_NAME} indexed")
        member, auditor = (make_key(admin, f"Tour {role}", role, LONG_NAME) for role in ("Member", "Auditor"))

        ask(admin, "Who calls enter?", LONG_NAME)
        expect(region(admin, "Rows")).to_contain_text("till.money.Card.charge")
        answer, event = admin.url, admin.get_by_role("link", name="Audit record").get_attribute("href")
        source = admin.locator(".quote").first.get_attribute("href")
        headings = {"explain?symbol=enter&": "enter", "system_map?": "Services", "package_map?": f"{LONG_NAME} / till"}
        for link, heading in (headings | {"landmarks?": "What to ask"}).items():
            admin.goto(f"/explore/{link}project={LONG_NAME}")
            expect(admin.get_by_role("heading", level=1)).to_have_text(heading)
            fits_a_phone(admin, admin.url)
        fits_a_phone(admin, "/reviews")
        admin.goto(answer)
        other.goto(answer)
        sign_in(other, member)
        expect(other.get_by_role("alert")).to_contain_text("ask them to share it")
        press(admin, "Share")
        other.goto(region(admin, "Sharing").locator("pre").inner_text())
        expect(region(other, "Rows")).to_contain_text("till.money.Card.charge")
        press(other, "Replay")
        expect(other.locator("[data-verdict]")).to_contain_text("Same result")
        fits_a_phone(admin, "/", answer, event, source, "/audit", "/keys", "/projects", f"/projects/{LONG_NAME}")
        fits_a_phone(admin, f"/overview?project={LONG_NAME}")

        admin.goto("/keys")
        line = admin.get_by_role("listitem").filter(has_text="Tour Member")
        line.get_by_text("Revoke", exact=True).click()
        press(line, "Revoke the key")
        admin.goto(f"/projects/{LONG_NAME}")
        admin.get_by_text("Delete the project").click()
        admin.get_by_label("to confirm").fill(LONG_NAME)
        press(admin, "Delete")

        other.goto("/projects")
        sign_in(other, auditor)
        region(other, "Deleted projects").get_by_role("link", name=LONG_NAME).click()
        other.get_by_label("Caller").fill("tour member")
        other.get_by_label("Text").fill("enter")
        with other.expect_download() as download:
            other.get_by_role("button", name="Export CSV").click()
        [row] = csv.DictReader(download.value.path().read_text().splitlines())
        assert (row["kind"], row["caller_name"], row["commits"]) == ("replay", "Tour Member", head)
        fits_a_phone(other, "/projects", event)
        expect(region(other, "Cypher")).to_contain_text("MATCH")


def test_a_double_click_adds_one_project_and_shows_its_secret(page, served):
    commit(served.folder / "twice", "--- a.py\ndef one(): ...\n")
    page.goto("/projects")
    page.get_by_label("Git URL or folder").fill(str(served.folder / "twice"))
    # The reply is held back until both clicks are made, as on a slow network.
    held = []
    page.route("**/projects", lambda route: held.append(route))
    page.get_by_role("button", name="Add and index").evaluate(
        "button => { button.click(); setTimeout(() => { button.click(); console.log('twice'); }, 100); }"
    )
    page.wait_for_event("console", lambda message: message.text == "twice")
    [sent] = held
    sent.continue_()
    expect(region(page, "Webhook secret")).to_contain_text(re.compile("[0-9a-f]{48}"))
    assert region(page, "Webhook secret").locator("pre").inner_text() == projects.webhook_secret(served.db, "twice")
    assert page.reload().request.method == "GET"


def test_on_a_phone_a_mistake_and_a_failed_save_are_in_view(page, served):
    add_repository(served, "branched")
    page.set_viewport_size(PHONE)
    page.goto("/projects/branched")
    page.get_by_label("Branch or tag").fill("no such")
    press(page, "Save")
    expect(page.get_by_label("Branch or tag")).to_be_focused()
    expect(page.get_by_role("alert")).to_contain_text("cannot name a branch")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    page.get_by_label("Branch or tag").fill("absent")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("The last run failed.*absent", re.DOTALL))
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("The changes were saved")).to_have_count(0)


def test_a_schedule_saved_in_an_older_tab_keeps_a_newer_tabs_branch(page, served):
    git(add_repository(served, "tabbed"), "branch", "next")
    older = page.context.new_page()
    for tab in (older, page):
        tab.goto("/projects/tabbed")
    page.get_by_label("Branch or tag").fill("next")
    press(page, "Save")
    expect(page.get_by_text("The changes were saved, and the project was indexed.")).to_be_in_viewport()
    older.get_by_label("Schedule").fill("@yearly")
    press(older, "Save")
    expect(older.get_by_label("Branch or tag")).to_have_value("next")
    expect(older.get_by_label("Schedule")).to_have_value("@yearly")


def test_a_query_typed_as_the_session_ends_is_back_after_signing_in(page, served):
    page.goto("/?project=till")
    page.get_by_label("Cypher").check()
    page.get_by_role("textbox", name="Question").fill("RETURN $a\n  AS é")
    page.get_by_label("Parameters").fill('{"a": "&"}')
    page.context.clear_cookies()
    press(page, "Ask")
    sign_in(page, served.admin_key)
    expect(page.get_by_role("textbox", name="Question")).to_have_value("RETURN $a\n  AS é")
    expect(page.get_by_label("Parameters")).to_have_value('{"a": "&"}')
    expect(page.get_by_label("Cypher")).to_be_checked()
