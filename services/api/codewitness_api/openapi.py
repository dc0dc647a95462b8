"""The OpenAPI document, made from the routes' own declarations."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable, Sequence
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import msgspec

from codewitness_api.problems import MEDIA_TYPE, Problem
from codewitness_api.routing import Operation

_VARIABLE = re.compile(r"<(int:)?(\w+)>")
_PROBLEMS = (400, 401, 403, 404, 409, 413, 422, 429, 503)


def document(operations: Sequence[Operation]) -> dict[str, Any]:
    replies = [kind for operation in operations for kind in operation.replies.values() if _is_json(kind)]
    types = list(dict.fromkeys([Problem, *replies, *(operation.body for operation in operations if operation.body)]))
    described, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(types, described, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for operation in operations:
        path = paths.setdefault(_VARIABLE.sub(r"{\2}", operation.rule), {})
        path[operation.method.lower()] = _operation(operation, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "codewitness", "version": version("codewitness")},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


def _is_json(kind: Any) -> bool:
    return kind is not None and not isinstance(kind, str | tuple)


def _operation(operation: Operation, schemas: dict[Any, Any]) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(operation.handler) or "").partition("\n\n")
    contents = {status: {MEDIA_TYPE: {"schema": schemas[Problem]}} for status in _PROBLEMS}
    contents |= {status: _content(kind, schemas) for status, kind in operation.replies.items()}
    described = {
        "operationId": operation.handler.__name__,
        "summary": summary,
        "description": description,
        "security": [] if operation.is_open else [{"key": []}],
        "parameters": [*_path_parameters(operation.rule), *_query_parameters(operation.query), *operation.parameters],
        "responses": {
            str(status): {"description": HTTPStatus(status).phrase, "content": content}
            for status, content in sorted(contents.items())
        },
    }
    if operation.body:
        described["requestBody"] = {"required": True, "content": _content(operation.body, schemas)}
    return described


def _content(kind: Any, schemas: dict[Any, Any]) -> dict[str, Any]:
    if _is_json(kind):
        return {"application/json": {"schema": schemas[kind]}}
    return {media_type: {} for media_type in ([kind] if isinstance(kind, str) else kind or ())}


def _path_parameters(rule: str) -> Iterable[dict[str, Any]]:
    for is_number, name in _VARIABLE.findall(rule):
        schema = {"type": "integer", "minimum": 1} if is_number else {"type": "string"}
        yield {"name": name, "in": "path", "required": True, "schema": schema}


def _query_parameters(query: Any) -> Iterable[dict[str, Any]]:
    properties = msgspec.json.schema(query)["$defs"][query.__name__]["properties"] if query else {}
    for name, schema in properties.items():
        # A query string has no null: an optional parameter is simply left out.
        choices = [choice for choice in schema.get("anyOf", [schema]) if choice.get("type") != "null"]
        yield {"name": name, "in": "query", "schema": choices[0]}


def parameter(name: str, place: str, description: str, **schema: Any) -> dict[str, Any]:
    return {"name": name, "in": place, "description": description, "schema": {"type": "string", **schema}}
