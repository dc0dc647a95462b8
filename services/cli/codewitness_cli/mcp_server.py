"""The MCP server: the same questions, analyses and records, as tools for a coding agent."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

import anyio
import anyio.to_thread
import jsonschema
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from codewitness import analyses
from codewitness.answer import Record
from codewitness.client import Codewitness
from codewitness.errors import CodewitnessError, InvalidInput
from codewitness.graph.vocabulary import SCHEMA
from codewitness.llm.tool_specs import query_properties
from codewitness.records.encoding import to_json
from codewitness_cli.remote import Remote

_INSTRUCTIONS = (
    "Answers questions about indexed code from a call graph, with the commit and lines behind each fact. "
    "Start with `ask`. Read `outcome` and `caveats`: they say when a name is ambiguous or an answer may be incomplete."
)
_TEXT = {"type": "string"}
_LIMIT = {"description": "The most rows to give.", "type": "integer", "minimum": 1}
_PROJECTS = {"type": "array", "items": _TEXT, "description": "Needed only where `list_projects` shows several."}


@dataclass(frozen=True)
class _Tool:
    description: str
    properties: dict[str, Any]
    required: Sequence[str]
    run: Callable[..., Record]
    """Takes the arguments and `projects` by keyword."""

    @property
    def schema(self) -> dict[str, Any]:
        properties = {"limit": _LIMIT, **self.properties, "projects": _PROJECTS}
        return {"type": "object", "properties": properties, "required": [*self.required], "additionalProperties": False}


def _tools(asker: Codewitness | Remote) -> dict[str, _Tool]:
    def analysis_tool(analysis: analyses.Analysis) -> _Tool:
        schema = analysis.input_schema()
        return _Tool(
            analysis.description, schema["properties"], schema["required"], partial(asker.analyse, analysis.name)
        )

    return {
        "ask": _Tool("Answers a plain-English question about the code.", {"question": _TEXT}, ["question"], asker.ask),
        "query_graph": _Tool(
            f"Runs read-only Cypher, in Neo4j's dialect, over this graph.\n{SCHEMA.describe()}",
            query_properties(),
            ["query"],
            asker.cypher,
        ),
        "semantic_search": _Tool(
            "Finds symbols by what they do, best first.",
            {"text": _TEXT},
            ["text"],
            asker.search,
        ),
        **{analysis.name: analysis_tool(analysis) for analysis in analyses.catalog()},
    }


def serve_tools(asker: Codewitness | Remote, default_projects: Callable[[], Sequence[str]]) -> None:
    """Serve until standard input closes. `default_projects` is called before each use, and may refresh an index."""
    tools = _tools(asker)

    def call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        defaults = default_projects()
        if name == "list_projects":
            commits = asker.commits() if isinstance(asker, Remote) else {it.name: it.commit for it in asker.projects()}
            return {"projects": [{"name": name, "commit": commit} for name, commit in commits.items()]}
        if name not in tools:
            raise InvalidInput(f"There is no tool named {name[:100]!r}.")
        try:
            jsonschema.validate(arguments, tools[name].schema)
        except jsonschema.ValidationError as error:
            raise InvalidInput(f"The arguments do not fit `{name}`: {error.message[:300]}.") from None
        record = tools[name].run(**arguments | {"projects": arguments.get("projects") or defaults}).to_dict()
        # The timeline would cost the agent many tokens. The audit log keeps it under the same id.
        del record["steps"]
        return record

    async def on_list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        listed = [(name, tool.description, tool.schema) for name, tool in tools.items()]
        listed.append(("list_projects", "Lists the indexed projects with their commits.", {"type": "object"}))
        hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        return types.ListToolsResult(
            tools=[
                types.Tool(name=name, description=description, input_schema=schema, annotations=hints)
                for name, description, schema in listed
            ]
        )

    async def on_call_tool(_context: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await anyio.to_thread.run_sync(call, request.name, request.arguments or {})
        except CodewitnessError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=to_json(result))], structured_content=result)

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
