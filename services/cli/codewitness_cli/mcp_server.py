"""The MCP server: a few tools for a coding agent, each of which replies in compact text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import anyio
import anyio.to_thread
import jsonschema
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from codewitness.answer import Row, rows_beyond
from codewitness.client import Codewitness
from codewitness.errors import CodewitnessError, InvalidInput
from codewitness.graph.vocabulary import LABELS, RELATIONSHIPS
from codewitness.llm.tool_specs import query_properties
from codewitness_cli.agent_text import first_page, page_of_rows, page_of_text
from codewitness_cli.remote import Remote

_INSTRUCTIONS = (
    "Answers questions about indexed code from a call graph. Start with `ask`. A reply's first line says whether the "
    "answer is complete and how many rows it has. If it is NOT complete, the caveats name the places to check yourself."
)
_ASK = """\
Answers a plain-English question about the code's structure. Put names in backticks. For example:
- Who calls `Cart.total`?
- What breaks if I change `Cart.total`?
- Which tests reach `Cart.total`?
- How does `checkout` reach `Cart.total`?
- Which classes inherit from `Item` and have no docstring?
- List the routes.
- Find dead code."""
_TEXT = {"type": "string"}
_PROJECTS = {"projects": {"type": "array", "items": _TEXT, "description": "Only if `list_projects` shows several."}}


def _tool(name: str, description: str, properties: dict[str, Any], *required: str) -> types.Tool:
    schema = {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}
    hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    return types.Tool(name=name, description=description, input_schema=schema, annotations=hints)


def _graph_in_brief() -> str:
    common = ("name", "qualified_name", "path", "start_line", "end_line", "language", "is_test")
    labels = []
    for label in LABELS.values():
        own = [name for name in label.properties if name not in common]
        labels.append(f"{label.name}({', '.join(own)})" if own else label.name)
    return (
        f"Code has the properties {', '.join(common)}.\nLabels, with other properties: {', '.join(labels)}.\n"
        f"Relationships, each from its subject to its object: {', '.join(RELATIONSHIPS)}."
    )


TOOLS = (
    _tool("ask", _ASK, {"question": _TEXT, **_PROJECTS}, "question"),
    _tool(
        "explain",
        "One symbol's source, with its callers, callees, routes, tables and tests. Use it before you change one.",
        {"symbol": {**_TEXT, "description": "Such as `save`, `Cart.save` or `shop/cart.py:save`."}, **_PROJECTS},
        "symbol",
    ),
    _tool(
        "review",
        "What this branch and its uncommitted edits change, what that affects, and which tests to run.",
        {"base": {**_TEXT, "description": "The branch to compare with. The default branch if left out."}, **_PROJECTS},
    ),
    _tool(
        "semantic_search",
        "Finds symbols by what they do, best first.",
        {"text": _TEXT, "limit": {"type": "integer", "minimum": 1}, **_PROJECTS},
        "text",
    ),
    _tool(
        "query_graph",
        f"Runs read-only Cypher, in Neo4j's dialect, for what `ask` cannot say. {_graph_in_brief()}",
        query_properties() | _PROJECTS,
        "query",
    ),
    _tool(
        "record",
        "More of an earlier reply, from the same commits. `proof` is its evidence and Cypher.",
        {
            "id": _TEXT,
            "part": {**_TEXT, "enum": ["rows", "answer", "caveats", "proof"]},
            "offset": {"type": "integer", "minimum": 0},
        },
        "id",
    ),
    _tool("list_projects", "Lists the indexed projects with their commits.", {}),
)


class Tools:
    """`default_projects` is called before each question, and may refresh an index."""

    def __init__(self, asker: Codewitness | Remote, default_projects: Callable[[], Sequence[str]]) -> None:
        self._asker = asker
        self._default_projects = default_projects
        self._all_rows = lru_cache(maxsize=1)(self._fetch_all_rows)

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        _check(name, arguments)
        if name == "record":
            return self._record(arguments["id"], arguments.get("part", "rows"), int(arguments.get("offset", 0)))
        asker, defaults = self._asker, self._default_projects()
        if name == "list_projects":
            commits = asker.commits() if isinstance(asker, Remote) else {it.name: it.commit for it in asker.projects()}
            return "\n".join(f"{project} {commit or 'not indexed'}" for project, commit in commits.items()) or "None."
        given: dict[str, Any] = arguments | {"projects": arguments.get("projects") or defaults}
        if name == "ask":
            return first_page(asker.ask(**given))
        if name == "semantic_search":
            return first_page(asker.search(**given))
        if name == "query_graph":
            return first_page(asker.cypher(**given))
        return first_page(asker.analyse(name, **given))

    def _record(self, record_id: str, part: str, offset: int) -> str:
        record = self._asker.record(record_id)
        if part != "rows":
            return page_of_text(record, part, offset)
        if offset < len(record.rows) or not record.truncated:
            return page_of_rows(record, record.rows, offset, record.truncated)
        return page_of_rows(record, self._all_rows(record_id), offset, False)

    def _fetch_all_rows(self, record_id: str) -> list[Row]:
        """Those that the record's limit let through stay first, since the agent has counted them."""
        record = self._asker.record(record_id)
        every = self._asker.replay(record_id, limit="all").rows
        return record.rows + rows_beyond(every, record.rows, record.columns())


def _check(name: str, arguments: dict[str, Any]) -> None:
    schemas = {tool.name: tool.input_schema for tool in TOOLS}
    if name not in schemas:
        raise InvalidInput(f"There is no tool named {name[:100]!r}. Put the question to `ask`, in English.")
    try:
        jsonschema.validate(arguments, schemas[name])
    except jsonschema.ValidationError as error:
        raise InvalidInput(f"The arguments do not fit `{name}`: {error.message[:300]}.") from None


def serve_tools(asker: Codewitness | Remote, default_projects: Callable[[], Sequence[str]]) -> None:
    """Serve until standard input closes."""
    tools = Tools(asker, default_projects)

    async def on_list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(TOOLS))

    async def on_call_tool(_context: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text = await anyio.to_thread.run_sync(tools.call, request.name, request.arguments or {})
        except CodewitnessError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    async def serve() -> None:
        server: Server[Any] = Server(
            "codewitness",
            version=version("codewitness"),
            instructions=_INSTRUCTIONS,
            on_list_tools=on_list_tools,
            on_call_tool=on_call_tool,
        )
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(serve)
