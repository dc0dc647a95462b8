import sys

import anyio
from mcp import Client, StdioServerParameters

from codewitness import analyses
from tests.support import write_tree


def test_the_official_client_lists_and_calls_the_tools(cli, witness, tmp_path):
    repository = write_tree(tmp_path / "repo", "--- a.py\ndef target():\n    'Sign a cookie.'\ndef first(): target()\n")
    arguments = ["-m", "codewitness_cli", "mcp", "--repo", str(repository)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=cli.environment)

    async def use():
        async with Client(server) as client:

            async def names(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                return [row["name"] for row in result.structured_content["rows"]]

            offered = {tool.name for tool in (await client.list_tools()).tools}
            assert {"ask", "query_graph", "semantic_search", *(each.name for each in analyses.catalog())} < offered
            assert await names("ask", question="who calls target?") == ["first"]
            assert await names("query_graph", query="MATCH (m:Module) RETURN m.name AS name") == ["a"]
            assert (await names("semantic_search", text="cookie"))[0] == "target"
            write_tree(repository, "--- b.py\nfrom a import target\ndef second(): target()\n")
            assert await names("callers", symbol="target") == ["first", "second"]
            listed = await client.call_tool("list_projects", {})
            assert listed.structured_content["projects"][0]["name"] == "repo"
            refused = await client.call_tool("callers", {"name": "target"})
            assert refused.is_error and "do not fit" in refused.content[0].text
            return (await client.call_tool("ask", {"question": "where is first defined?"})).structured_content

    answer = anyio.run(use)
    assert witness.record(answer["id"]).rows == answer["rows"]
