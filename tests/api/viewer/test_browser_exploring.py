"""Exploring in headless Chromium: from an answer to symbols, source, maps, reviews and rules."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.api.viewer.browsing import ask, press, region, visiting
from tests.llm.server import calls, writes
from tests.support import ROOT, commit, eventually

pytestmark = [pytest.mark.browser, pytest.mark.slow]

RULES = """
    --- .codewitness.toml
    [[rules]]
    name = "orders know no web"
    never = "functions in kitchen/orders.py that call functions in kitchen/app.py"
    [[rules]]
    name = "handlers work out no price"
    never = "functions in kitchen/app.py that call price_of"
"""


@pytest.fixture(scope="module", autouse=True)
def bakery(served):
    folder = shutil.copytree(ROOT / "examples" / "bakery", served.folder / "bakery")
    commit(folder, RULES)
    served.add_project("bakery", folder.as_uri())
    return folder


def title(page):
    return page.get_by_role("heading", level=1)


def click(place, name):
    place.get_by_role("link", name=name, exact=True).first.click()


def drawing(page):
    return region(page, "The graph of the result")


def test_a_row_a_drawing_and_a_file_lead_to_a_symbols_page(page):
    ask(page, "Who calls price_of?", "bakery")
    click(region(page, "Rows"), "kitchen.orders.save_order")
    expect(title(page)).to_have_text("save_order")
    expect(region(page, "Routes")).to_contain_text("POST /checkout")
    expect(region(page, "Tables")).to_contain_text("orders")
    click(page, "Blast radius")
    drawing(page).locator(".node", has_text="create_order").click()
    expect(title(page)).to_have_text("create_order")

    click(region(page, "Source"), "kitchen/app.py:17")
    expect(page.get_by_role("navigation", name="Defined here")).to_contain_text("show_menu")
    page.keyboard.press("Tab")
    expect(page.locator("#L17 a")).to_be_focused()
    click(page.locator("#L18"), "save_order")
    expect(title(page)).to_have_text("save_order")
    page.go_back()
    page.get_by_role("textbox", name="Question").fill("Who calls loadMenu?")
    page.keyboard.press("Enter")
    expect(region(page, "Rows")).to_contain_text("home")


def test_an_arrow_of_the_map_opens_its_lines(page):
    ask(page, "List the routes.", "bakery")
    click(page, "Explore")
    expect(title(page)).to_have_text("Services")
    drawing(page).get_by_role("link", name="storefront calls kitchen").dispatch_event("click")
    page.locator(":target li", has_text="POST /orders").get_by_role("link", name="kitchen.js").click()
    expect(page.locator(".marked")).to_contain_text('kitchen.post("/orders"')
    click(page, "Back to the answer")
    click(page, "Packages")
    click(region(page, "Packages"), "kitchen/")
    expect(title(page)).to_have_text("bakery / kitchen")
    region(page, "Packages").locator(".spans a").click()
    expect(region(page, "Evidence")).to_contain_text("from orders import")


def test_rows_are_sorted_filtered_and_downloaded(page):
    ask(page, "List the routes.", "bakery")
    urls = region(page, "Rows").locator("td:nth-child(2)")
    for order in ("ascending", "descending"):
        click(region(page, "Rows"), re.compile("^url"))
        expect(page.locator(f"th[aria-sort={order}]")).to_have_text("url")
    expect(urls).to_have_text(["/orders", "/menu", "/checkout", "/"])
    page.get_by_label("Filter the rows").fill("post")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert [line.split(",")[1] for line in download.value.path().read_text().splitlines()] == [
        "url",
        "/orders",
        "/checkout",
    ]
    press(page, "Filter")
    expect(urls).to_have_text(["/orders", "/checkout"])


def test_a_mistyped_name_stays_in_the_box_and_the_guide_has_the_projects_names(page):
    ask(page, "Who calls `save_ordr`?", "bakery")
    expect(region(page, "No answer")).to_contain_text("Name not found")
    expect(page.get_by_role("textbox", name="Question")).to_have_value("Who calls `save_ordr`?")
    page.goto("/")
    click(page, "What else can I ask?")
    press(page, "Who writes to the orders table?")
    expect(region(page, "Rows")).to_contain_text("save_order")


def test_going_back_shows_the_project_that_would_answer(page):
    page.goto("/?project=till")
    page.locator(".picker summary").click()
    page.get_by_label("bakery").check()
    page.get_by_label("till").uncheck()
    press(page, "List the routes.")
    page.go_back()
    page.wait_for_function(
        "() => document.querySelector('[data-picked]').textContent === new FormData(document.forms.ask).get('project')"
    )


def test_a_models_answer_leads_on_to_symbols(page, served):
    query = "MATCH (f:Function) WHERE f.name ENDS WITH 'of' RETURN f.qualified_name, f.path, f.start_line"
    served.model.script(writes(query), "`kitchen.orders.price_of` is at kitchen/orders.py:23.")
    ask(page, "Which functions have a name that rhymes with dove?", "bakery")
    expect(region(page, "Answer").get_by_role("link")).to_have_text(["kitchen/orders.py:23"])
    click(region(page, "Rows"), "kitchen.orders.price_of")
    expect(region(page, "Callers")).to_contain_text("save_order")

    explain = {"name": "explain", "arguments": {"symbol": "price_of"}}
    served.model.script(calls(("run_analysis", explain)), "It multiplies, at kitchen/orders.py:23.")
    ask(page, "Why do prices grow with the quantity?", "bakery")
    expect(region(page, "Answer")).to_contain_text("It multiplies")


def test_a_member_reads_a_pushs_review_and_the_rules_and_sees_callers_move(browser, served, bakery):
    with visiting(browser, served.url, served.new_key("member", ["bakery"])) as page:
        ask(page, "Who calls save_order?", "bakery")
        expect(region(page, "Rows")).to_contain_text("create_order")
        app = bakery / "kitchen" / "app.py"
        app.write_text(f"from orders import price_of\n{app.read_text()}def quote():\n    return price_of('bun', 1)\n")
        commit(bakery, "")
        served.ended(f"/api/jobs/{served.post('/api/projects/bakery/index').json()['id']}")
        press(page, "Ask again")
        expect(page.locator("[data-verdict]")).to_contain_text("The same rows, moved")
        expect(region(page, "Rows gone")).to_have_count(0)

        eventually(lambda: served.events(kind="impact", project="bakery"))
        page.goto("/reviews")
        region(page, "Reviews").get_by_role("link").click()
        expect(region(page, "Changed").locator("li", has_text="quote")).to_contain_text("added")
        click(page, "Reviews")
        click(page, "Check them")
        expect(region(page, "orders know no web")).to_contain_text("kept")
        expect(region(page, "handlers work out no price")).to_contain_text("broken")
        click(region(page, "handlers work out no price"), "quote")
        expect(title(page)).to_have_text("quote")

        page.goto("/reviews")
        page.get_by_label("From").fill("HEAD~1")
        press(page, "Compare")
        expect(region(page, "Changed")).to_contain_text("quote")


def test_on_a_phone_a_drawing_is_a_list_and_no_page_is_too_wide(page):
    page.set_viewport_size({"width": 360, "height": 700})
    pages = {"explain?symbol=save_order&": "save_order", "system_map?": "Services", "package_map?": "bakery"}
    for link, heading in (pages | {"check?": "Rules", "landmarks?": "What to ask"}).items():
        page.goto(f"/explore/{link}project=bakery")
        expect(title(page)).to_have_text(heading)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, link
    ask(page, "What is the blast radius of price_of?", "bakery")
    tree = page.get_by_role("list", name="The graph as a list")
    expect(tree.locator("ul ul ul")).to_contain_text(["placeOrder requests it"])
    expect(drawing(page)).to_be_hidden()
    click(tree, "placeOrder")
    expect(title(page)).to_have_text("placeOrder")
