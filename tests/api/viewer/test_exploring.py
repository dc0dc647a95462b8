"""Links that run analyses, the pages of their records, and the rows of an answer, with no script running."""

import csv
import html
import io
import re
import threading

import pytest

from codewitness import Settings
from codewitness.records import projects
from tests.api.conftest import idle_api
from tests.api.viewer.helpers import Visitor, text_of
from tests.support import ROOT, write_tree

CALLERS = "".join(f"def user_{number}(): hub()\n" for number in range(120))
NAMESAKES = "".join(f"class C{number}:\n    def twin(self): ...\n" for number in range(55))
SERVER = """--- app/{0}.py
from flask import Flask
from app.vague import ping
app = Flask(__name__)
@app.get("/health")
def {0}(): ping(1)"""
CROWD = f"""
--- a_tests/test_hub.py
from app.core import hub
{CALLERS.replace("user_", "test_")}
--- app/core.py
import os
def hub():
    return os.getcwd()
class Animal: ...
class Dog(Animal): ...
class Puppy(Dog): ...
--- app/users.py
from app.core import hub
{CALLERS}
def far(): user_119()
def farther(): far()
--- app/twins.py
{NAMESAKES}
def both(a: C1, b: C2):
    return a.twin(), b.twin()
def one(a: C1):
    twin = a.twin()
--- app/__init__.py
--- setup.py
--- app/vague.py
def ping(thing):
    thing.twin()
{SERVER.format("east")}
{SERVER.format("west")}
--- app/Panel.vue
<script>
export function unfold() {{}}
</script>
--- app/server.js
import express from "express";
const app = express();
app.get("/a/:id.json", (request, response) => response.end());
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The API with a thread that runs its jobs, and the projects `bakery` and `crowd`."""
    folder, stop = tmp_path_factory.mktemp("exploring"), threading.Event()
    with idle_api(Settings.load(home=folder / "home", embeddings=False)) as api:
        api.witness.index(ROOT / "examples" / "bakery", project="bakery")
        api.witness.index(write_tree(folder / "crowd", CROWD), project="crowd")

        def work():
            while not stop.wait(0.02):
                api.work()

        worker = threading.Thread(target=work)
        worker.start()
        yield api
        stop.set()
        worker.join()


class Explorer(Visitor):
    def follow(self, path):
        """The page at the end of one of the viewer's own links, once nothing in it is awaited."""
        while True:
            reply = self.get(path, headers={"Sec-Fetch-Site": "same-origin"})
            if reply.status_code == 200 and "data-live" not in reply.text:
                return reply
            assert reply.status_code in (200, 303), text_of(reply)
            path = reply.headers.get("Location", path)

    def ask(self, question, *names, **more):
        return self.follow(self.post("/ask", text=question, project=names, **more).headers["Location"])

    def click(self, reply, words):
        return self.follow(next(url for url, text in links(reply) if text == words))


@pytest.fixture
def member(site):
    return Explorer(site, site.new_key("member"))


def links(reply):
    found = re.findall(r'<a [^>]*?href="(.*?)".*?>(.*?)</a>', reply.text, re.DOTALL)
    return [(html.unescape(url), html.unescape(re.sub("<.*?>", "", text)).strip()) for url, text in found]


def arrows(reply):
    return set(map(html.unescape, re.findall(r'class="arrow[^>]*><title>(.*?)</title>', reply.text)))


def first_cells(reply):
    return re.findall(r"<tr><td[^>]*>(?:<a [^>]*>)?([^<]*)", reply.text)


def source_of(site, member, project, path):
    return member.follow(f"/source/{project}/{projects.find(site.db, project).commit}?path={path}")


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Sec-Fetch-Site": "cross-site"},
        {"Referer": "http://elsewhere.example/"},
        {"Sec-Fetch-Site": "same-origin", "Sec-Purpose": "prefetch"},
    ],
)
def test_a_link_from_elsewhere_or_a_prefetch_asks_nothing(site, member, headers):
    source = f"/source/crowd/{projects.find(site.db, 'crowd').commit}?path=app/core.py"
    before = site.events(limit=1)
    assert "This link asks a question" in text_of(member.get("/explore/routes?project=crowd", headers=headers))
    assert "Link its names" in text_of(member.get(source, headers=headers))
    assert site.events(limit=1) == before


def test_a_second_click_is_given_the_first_record_unless_that_was_erased(site, member):
    link = "/explore/definition?project=crowd&symbol=hub"
    first = member.follow(link).url
    assert member.get(link, headers={"Referer": first}).headers["Location"] == first.removeprefix(site.url)
    admin = Explorer(site, site.admin_key)
    admin.post(f"/audit/{site.events(limit=1)[0]['seq']}/erase", reason="A test.")
    assert "app/core.py:2" in text_of(member.follow(link))


def test_a_key_explores_only_its_own_projects_and_an_auditor_gets_no_such_links(site, member):
    limited, own = Explorer(site, site.new_key("member", ["bakery"])), {"Sec-Fetch-Site": "same-origin"}
    for path in ("/explore/system_map?project=crowd", "/reviews?project=crowd"):
        assert limited.get(path, headers=own).status_code == 404
    assert "crowd" not in limited.follow("/explore/system_map?project=*").text
    auditor = Explorer(site, site.new_key("auditor"))
    for link in ("explain?symbol=save_order", "system_map?limit=all", "package_map?limit=all", "landmarks?limit=9"):
        address = member.follow(f"/explore/{link}&project=bakery").url.removeprefix(site.url)
        assert not [url for url, _ in links(auditor.follow(address)) if "/explore" in url or url == "None"]


def test_every_link_of_a_map_a_symbol_and_a_file_leads_to_an_answer(site, member):
    starts = [
        member.follow("/explore/system_map?project=bakery&limit=all"),
        member.follow("/explore/package_map?project=crowd&folder=.&limit=all"),
        member.follow("/explore/package_map?project=bakery&folder=kitchen&limit=all"),
        member.follow("/explore/explain?project=bakery&project=crowd&symbol=save_order"),
        member.follow("/explore/explain?project=bakery&symbol=Order"),
        member.ask("List the routes.", "crowd"),
        member.ask("Which external functions does hub call?", "crowd"),
        source_of(site, member, "bakery", "kitchen/app.py"),
        source_of(site, member, "crowd", "app/Panel.vue"),
    ]
    addresses = {url for reply in starts for url, _ in links(reply) if url.startswith("/explore/")}
    assert len(addresses) > 40
    for address in sorted(address for address in addresses if "/landmarks" not in address):
        assert '<span class="badge good">answered</span>' in member.follow(address).text, address


def test_a_word_in_source_is_linked_only_where_it_can_be_one_thing(site, member):
    lines = re.findall(r"<li id=.*?</li>", source_of(site, member, "crowd", "app/twins.py").text)
    both, one = (next(line for line in lines if words in line) for words in ("b.", "twin ="))
    assert "<a " not in both
    assert re.findall(r'(a\.)?<a [^>]*title="(.*?)"', one) == [("a.", "app.twins.C1.twin")]


def test_the_maps_draw_services_and_packages(member):
    assert arrows(member.follow("/explore")) == {
        "storefront calls kitchen",
        "kitchen publishes to orders.created",
        "orders.created is consumed by storefront",
        "kitchen writes orders",
    }
    packages = member.follow("/explore/package_map?project=crowd&limit=all")
    assert arrows(packages) == {"users.py imports core.py", "east.py imports vague.py", "west.py imports vague.py"}
    arrow = next(url for url, text in links(packages) if text.startswith("users.py imports"))
    assert first_cells(member.follow(arrow)) == ["app.users"]


def test_every_question_of_the_guide_is_answered_without_a_model(site, member):
    guides = {name: member.follow(f"/explore/landmarks?project={name}").text for name in ("crowd", "bakery")}
    homes = {
        html.unescape(question): name
        for name, guide in guides.items()
        for question in re.findall(r'name="offered" value="(.*?)"', guide)
    }
    assert {"Who calls `hub`?", "Who writes to the `orders` table?", "Who consumes `orders.created`?"} <= homes.keys()
    for question, name in homes.items():
        record = site.witness.ask(question, projects=[name])
        assert (record.outcome, record.route) == ("answered", "analysis"), question


def test_a_drawing_has_depth_and_source_first_and_counts_all_that_it_leaves_out(member):
    callers = member.ask("Who calls hub?", "crowd")
    assert "The graph shows 17 of the 240 rows." in text_of(callers)
    assert all(arrow.startswith("user_") for arrow in arrows(callers))
    radius = member.follow("/explore/blast_radius?project=crowd&symbol=hub&limit=all")
    assert {"farther calls far", "far calls user_119", "user_119 calls hub"} <= arrows(radius)
    assert not [arrow for arrow in arrows(radius) if "test_" in arrow]
    assert arrows(member.ask("subclasses of Animal", "crowd")) == {
        "Puppy inherits from Dog",
        "Dog inherits from Animal",
    }


def test_namesakes_in_two_files_are_two_nodes(member):
    drawn = arrows(reply := member.follow("/explore/blast_radius?project=crowd&symbol=ping"))
    assert {"GET /health is handled by east", "GET /health is handled by west"} <= drawn
    assert len(re.findall('class="node route"', reply.text)) == 2


def test_a_gap_in_one_of_several_projects_leads_to_its_line(member):
    reply = member.ask("Who calls C3.twin?", "bakery", "crowd")
    assert "May be incomplete 1 call of twin could not be resolved" in text_of(reply)
    assert re.findall(r'id="L(\d+)" class="marked', member.click(reply, "crowd/app/vague.py:2").text) == ["2"]


def test_rows_page_sort_filter_and_download_beyond_the_limit(site, member):
    page = answer = member.ask("Who calls hub?", "crowd")
    seen = first_cells(page)
    while "Next" in dict(map(reversed, links(page))):
        page = member.click(page, "Next")
        seen += first_cells(page)
    assert len(set(seen)) == len(seen) == 240 and "201–240 of 240" in text_of(page)

    address = answer.url.removeprefix(site.url)
    assert first_cells(member.follow(f"{address}?sort=-at_lines&filter=TEST_HUB"))[0].endswith("test_119")
    assert first_cells(member.follow(f"{address}?sort=path&filter=users.py&page=99"))[-1] == "app.users.user_119"
    assert "No row fits" in text_of(member.follow(f"{address}?filter=absent&sort=absent&page=x"))
    assert len(list(csv.DictReader(io.StringIO(member.follow(f"{address}/rows.csv").text)))) == 240
    assert len([event for event in site.events(kind="replay") if event["summary"] == "Who calls hub?"]) == 1


def test_cypher_is_downloaded_whole_and_holds_no_formula(site, member):
    answer = member.ask("MATCH (f:Function) RETURN '=' + f.name AS cell", "crowd", mode="cypher")
    assert "more than 100" in text_of(answer) and len(first_cells(member.click(answer, "Next"))) == 50
    download = member.follow(f"{answer.url.removeprefix(site.url)}/rows.csv?filter=user_11")
    assert "first" not in download.headers["Content-Disposition"]
    assert set(download.text.split()) == {"cell", "'=user_11", *(f"'=user_11{digit}" for digit in range(10))}


def test_the_filter_finds_a_zero(site, member):
    answer = member.ask("UNWIND [0, 1] AS number RETURN number", "crowd", mode="cypher")
    assert first_cells(member.follow(f"{answer.url.removeprefix(site.url)}?filter=0")) == ["0"]


def test_a_question_that_was_not_understood_does_not_look_answered(member):
    reply = member.ask("Is the hub quicker on Tuesdays?", "crowd")
    assert "Not answered" in text_of(reply) and ">Is the hub quicker on Tuesdays?</textarea>" in reply.text
    assert not re.search('aria-label="(Answer|Evidence|Rows)"|badge good|<details[^>]* open', reply.text)


def test_a_cut_list_of_namesakes_says_so_and_names_their_project(member):
    text = text_of(member.ask("Who calls twin?", "crowd", "bakery"))
    assert "fits 55 symbols" in text and "only the first 50" in text and "method · crowd · app/twins.py:2" in text


def test_a_caveats_advice_is_a_link_that_works(member):
    shallow = member.follow("/explore/blast_radius?project=crowd&symbol=user_119&depth=1")
    assert first_cells(member.click(shallow, "Follow 2 steps")) == ["app.users.far", "app.users.farther"]
    dead = member.ask("Is there dead code in app/core.py?", "crowd")
    assert "public=true" not in text_of(dead)
    assert "app.core.Puppy" in set(first_cells(member.click(dead, "Show those too"))) - set(first_cells(dead))
