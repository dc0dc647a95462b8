"""Headless Chromium against `codewitness serve`."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.api.test_webhooks import delivery, push
from tests.api.viewer.browsing import ask, press, region, sign_in
from tests.api.viewer.helpers import MARKUP, ODD_PATH
from tests.llm.server import calls, writes
from tests.support import commit

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_the_printed_link_signs_in_once(stranger, served):
    link = re.search(r"http\S+/sign-in/\S+", served.server.output)[0]
    stranger.goto(link)
    expect(stranger.get_by_role("textbox", name="Question")).to_be_focused()
    assert "session" not in stranger.evaluate("document.cookie")
    press(stranger, "Sign out")
    stranger.goto(link)
    expect(stranger.get_by_role("alert")).to_contain_text("That link was used")


def test_a_key_signs_in_and_leads_to_the_page_that_was_wanted(stranger, served):
    stranger.goto("/audit?kind=index")
    sign_in(stranger, "cw_wrong")
    expect(stranger.get_by_role("alert")).to_contain_text("unknown")
    sign_in(stranger, served.admin_key)
    expect(stranger).to_have_url("/audit?kind=index")


def test_an_answer_leads_to_its_lines(page):
    ask(page, "Who calls enter?")
    expect(region(page, "Answer")).to_contain_text("Understood as")
    expect(region(page, "Rows")).to_contain_text("till.money.Card.charge")
    expect(region(page, "The graph of the result").get_by_role("link")).to_contain_text(["Card.charge", "enter"])
    expect(page.locator("pre .k").first).to_have_text("MATCH")
    region(page, "Evidence").get_by_role("link", name="11 enter(token)").click()
    expect(page.locator(".marked")).to_have_text(["enter(token)"])
    expect(page.locator("#L11")).to_be_in_viewport()
    page.get_by_role("link", name="Back to the answer").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Who calls enter?")


def test_an_ambiguous_name_is_resolved_with_one_click(page):
    ask(page, "Who calls total?")
    expect(page.locator(".choices button")).to_have_count(2)
    press(page, "Basket.total")
    expect(region(page, "Rows")).to_contain_text("till.money.sum_up")


def test_status_is_live_and_markup_from_anywhere_shows_as_text(page, served):
    release = threading.Event()
    query = writes(f"MATCH (f:function) WHERE f.name <> '{MARKUP}' RETURN f.path, f.docstring")
    served.model.script(lambda _: release.wait(120) and query, f"The rows are below. {MARKUP}")
    question = f"Which functions have a name that rhymes with {MARKUP}?"
    ask(page, question)
    expect(page.get_by_text("Waiting for the model")).to_be_visible()
    page.get_by_role("textbox", name="Question").fill("A draft")
    release.set()

    def shows(place, *texts):
        for text in texts:
            expect(place).to_contain_text(text)
        expect(page.locator("main img, main script")).to_have_count(0)

    shows(region(page, "Rows"), f"Checks a token. {MARKUP}</script>", ODD_PATH)
    shows(page.get_by_role("heading", level=1), question)
    expect(page.get_by_role("textbox", name="Question")).to_have_value("A draft")
    answer = page.url
    region(page, "Evidence").get_by_role("link", name=ODD_PATH).click()
    shows(page.locator("main"), ODD_PATH, "def peek")
    page.goto(answer)
    region(page, "Evidence").get_by_role("link", name="till/auth.py").click()
    shows(region(page, "Source"), MARKUP)
    page.goto(answer)
    page.get_by_role("link", name="Audit record").click()
    shows(page.locator(".timeline"), f"The rows are below. {MARKUP}")
    expect(page.locator(".pair del")).to_have_text(["function"])
    expect(page.locator(".pair ins").first).to_have_text("Function")
    for path in ("/", "/audit"):
        page.goto(path)
        shows(page.locator("main"), question)
    ask(page, "Who calls check?")
    shows(region(page, "The graph of the result"), "onerror=alert(1)>.py")


def test_an_agents_prose_is_text_and_its_citations_are_links(page, served):
    served.model.script(calls(("read_file", {"path": "till/auth.py"})), f"See till/auth.py:7. {MARKUP}")
    ask(page, "How does entering work?")
    expect(region(page, "Answer")).to_contain_text(f"See till/auth.py:7. {MARKUP}")
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("link", name="Audit record").click()
    expect(page.locator(".timeline")).to_contain_text("read_file")
    region(page, "Answer").get_by_role("link", name="till/auth.py:7").first.click()
    expect(page.locator(".marked")).to_have_text(["return check(token)"])


def test_a_second_click_sends_nothing_more(page):
    page.get_by_role("textbox", name="Question").fill("who calls check?")
    submit = "() => !document.forms.ask.dispatchEvent(new SubmitEvent('submit', {bubbles: true, cancelable: true}))"
    assert [page.evaluate(submit), page.evaluate(submit)] == [False, True]


def test_the_log_is_filtered_and_exported(page, served):
    for query in ("CREATE (needle)", "CREATE (hay)", "RETURN 1 AS needle"):
        served.query(cypher=query, projects=["till"])
    page.goto("/audit")
    page.get_by_label("Text").fill("needle")
    press(page, "Filter")
    expect(page.locator(".what a")).to_have_text(["RETURN 1 AS needle", "CREATE (needle)"])
    page.get_by_label("Outcome").select_option("rejected")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    _, row = download.value.path().read_text().splitlines()
    assert "CREATE (needle)" in row
    press(page, "Filter")
    expect(page.locator(".what a")).to_have_text(["CREATE (needle)"])
    page.get_by_role("link", name="CREATE (needle)").click()
    expect(page.get_by_role("list", name="Errors")).to_contain_text("Only reading is allowed")


def test_a_project_is_added_and_pushed_to_and_an_older_answer_is_replayed(page, served):
    repository = served.folder / "moving"
    commit(repository, "--- a.py\ndef target(): ...\ndef early():\n    target()\n")
    page.goto("/projects")
    page.get_by_label("Git URL or folder").fill(repository.as_uri())
    press(page, "Add and index")
    expect(page.get_by_role("heading", level=1)).to_have_text("moving indexed")
    expect(page).to_have_url("/projects/moving")
    secret = region(page, "Webhook secret").locator("pre").inner_text()
    ask(page, "Who calls target?", "moving")
    expect(region(page, "Rows")).to_contain_text("a.early")
    answer = page.url

    commit(repository, "--- a.py\ndef target(): ...\ndef late():\n    target()\n")
    assert served.post("/api/webhooks/moving", **delivery("github", secret, push())).status_code == 202
    page.goto("/projects/moving")
    expect(page.get_by_role("list", name="Deliveries")).to_contain_text("refs/heads/main")
    expect(page.get_by_role("link", name="a.late")).to_be_visible()

    page.goto(answer)
    press(page, "Replay")
    expect(page.locator("[data-verdict]")).to_contain_text("Same result")
    region(page, "Rows").get_by_role("link", name="a.py:2").click()
    expect(page.locator(".marked").first).to_have_text("def early():")
    expect(page.get_by_text("the project has moved on")).to_be_visible()
    page.goto(answer)
    press(page, "Ask again")
    expect(region(page, "Rows added")).to_contain_text("a.late")
    expect(region(page, "Rows gone")).to_contain_text("a.early")


def test_no_page_is_wider_than_a_phone_and_the_theme_is_kept(page):
    page.set_viewport_size({"width": 360, "height": 700})
    ask(page, "Who calls check?")
    record = page.get_by_role("link", name="Audit record").get_attribute("href")
    source = page.locator(".quote").first.get_attribute("href")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_role("button", name="Switch between light and dark").click()
    for path in (page.url, record, source, "/", "/audit", "/projects", "/projects/till", "/overview"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.evaluate(background) != light
