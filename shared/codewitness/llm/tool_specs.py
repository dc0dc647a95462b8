"""Tool definitions, in the shapes that models' APIs take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from codewitness.errors import InvalidInput
from codewitness.llm.prompt import describe_graph
from codewitness.settings import Settings


def cypher_tool_spec(
    description: str | None = None, *, format: str = "anthropic", settings: Settings | None = None
) -> dict[str, Any]:
    """The `execute_cypher` tool, in `anthropic` or `openai` shape. It carries your description, then the schema."""
    if format not in ("anthropic", "openai"):
        raise InvalidInput(f"There is no tool format {format!r}. Choose anthropic or openai.")
    opening = (description or "").strip() or "Runs a read-only Cypher query over a graph of source code."
    text = f"{opening}\n\n{describe_graph(settings or Settings.load())}"
    if format == "openai":
        return openai_tool("execute_cypher", text, query_properties(), ["query"])
    return {"name": "execute_cypher", "description": text, "input_schema": _object(query_properties(), ["query"])}


def query_properties() -> dict[str, Any]:
    return {
        "query": {"type": "string", "description": "One read-only Cypher statement."},
        "parameters": {"type": "object", "description": "Values for the $parameters in the query."},
    }


def openai_tool(name: str, description: str, properties: Mapping[str, Any], required: Sequence[str]) -> dict[str, Any]:
    function = {"name": name, "description": description, "parameters": _object(properties, required)}
    return {"type": "function", "function": function}


def _object(properties: Mapping[str, Any], required: Sequence[str]) -> dict[str, Any]:
    return {"type": "object", "properties": dict(properties), "required": list(required)}
