import json
import re
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from codewitness import Codewitness
from codewitness_cli.mcp_server import TOOLS, Tools
from tests.support import commit, write_tree

CART = """
    --- shop/cart.py
    class Item: ...
    class Cart:
        def total(self): ...
    def checkout():
        return Cart().total()
    def round_to_the_smallest_coin(amount): ...
"""
CALLER = """
    --- shop/reports/monthly_{0}.py
    from shop.cart import {1}
    def summarise_the_orders_of_month_{0}():
        return {1}()
"""


def rows_in(text):
    return re.findall(r"^\S+\.py:[\d-]+ \w+ (\S+)", text, re.MULTILINE)


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    callers = [CALLER.format(n, "round_to_the_smallest_coin" if n < 5 else "checkout") for n in range(155)]
    with Codewitness(home=root / "home") as witness:
        witness.index(write_tree(root / "shop", CART + "".join(callers)))
        yield Tools(witness, lambda: ())


def test_the_tool_list_is_short():
    listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in TOOLS]
    assert len(json.dumps(listed)) <= 8000
    assert max(len(tool.description) for tool in TOOLS) < 2000


def test_each_example_of_ask_is_answered(tools):
    for question in re.findall(r"^- (.*)", TOOLS[0].description, re.MULTILINE):
        assert tools.call("ask", {"question": question}).startswith("answered | "), question


def test_five_callers_are_brief_and_their_proof_is_behind_the_id(tools):
    text = tools.call("ask", {"question": "who calls round_to_the_smallest_coin?"})
    assert text.startswith("answered | complete | total 5 | shop@") and len(rows_in(text)) == 5
    assert len(text) <= 1500 and "MATCH" not in text and "More:" not in text
    proof = tools.call("record", {"id": re.search(r"id (\S+)", text)[1], "part": "proof"})
    assert "MATCH" in proof and "shop/reports/monthly_0.py:3" in proof


def test_a_blast_radius_comes_in_pages_that_hold_each_row_once(tools):
    pages = [tools.call("ask", {"question": "what breaks if I change Cart.total?"})]
    while more := re.search(r"^More: record\((.*)\)\Z", pages[-1], re.MULTILINE):
        pages.append(tools.call("record", json.loads(more[1])))
    names = [name for page in pages for name in rows_in(page)]
    assert len(names) == len(set(names)) == int(re.search(r"total (\d+)", pages[0])[1]) > 150
    assert max(map(len, pages)) <= 10_000


def test_a_name_that_is_not_found_offers_the_near_ones(tools):
    text = tools.call("explain", {"symbol": "chekout"})
    assert text.startswith("not_found | ") and re.search(r"Ask instead: .*checkout", text)


def test_the_official_client_lists_and_calls_the_tools(cli, witness, tmp_path):
    repository = tmp_path / "repo"
    commit(repository, "--- a.py\ndef target():\n    'Sign a cookie.'\ndef first(): target()\n")
    arguments = ["-m", "codewitness_cli", "mcp", "--repo", str(repository)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=cli.environment)

    async def use():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error and result.structured_content is None, result.content
                return result.content[0].text

            assert {"ask", "explain", "review"} < {tool.name for tool in (await client.list_tools()).tools}
            assert "Sign a cookie." in await call("explain", symbol="target")
            assert '{"name":"a"}' in await call("query_graph", query="MATCH (m:Module) RETURN m.name AS name")
            assert rows_in(await call("semantic_search", text="cookie"))[0] == "target"
            write_tree(repository, "--- b.py\nfrom a import target\ndef second(): target()\n")
            assert re.search(r" second .*change=added", await call("review"))
            assert (await call("list_projects")).startswith("repo ")
            refused = await client.call_tool("explain", {"name": "target"})
            assert refused.is_error and "do not fit" in refused.content[0].text
            return await call("ask", question="who calls target?")

    text = anyio.run(use)
    assert rows_in(text) == ["first", "second"]
    assert len(witness.record(re.search(r"id (\S+)", text)[1]).rows) == 2
