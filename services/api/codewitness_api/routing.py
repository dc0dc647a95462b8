"""Declares a route once, for Flask, for checking its input and for the OpenAPI document."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_type_hints

import msgspec
from flask import Blueprint, Response, g, request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, Unauthorized

from codewitness.errors import InvalidInput
from codewitness.records import keys
from codewitness.records.encoding import to_json
from codewitness_api.context import service

Handler = TypeVar("Handler", bound=Callable[..., Response])


@dataclass(frozen=True)
class Operation:
    method: str
    rule: str
    handler: Callable[..., Response]
    replies: Mapping[int, Any]
    """By status: the type of the JSON, a media type or several, or None for no body."""
    is_open: bool
    body: Any
    query: Any
    parameters: tuple[dict[str, Any], ...]
    """Further OpenAPI parameters, which the handler reads itself."""


@dataclass
class Routes:
    """A handler's `body` and `query` arguments are decoded and checked by their annotations."""

    name: str
    operations: list[Operation] = field(default_factory=list)

    def add(
        self, method: str, rule: str, replies: Mapping[int, Any], *parameters: dict[str, Any], is_open: bool = False
    ) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            hints = get_type_hints(handler)
            body, query = hints.get("body"), hints.get("query")
            self.operations.append(Operation(method, rule, handler, replies, is_open, body, query, parameters))
            return handler

        return register

    def blueprint(self) -> Blueprint:
        blueprint = Blueprint(self.name, __name__)
        for operation in self.operations:
            name = operation.handler.__name__
            blueprint.add_url_rule(operation.rule, name, _view(operation), methods=[operation.method])
        return blueprint


def reply(value: Any, status: int = 200, location: str | None = None) -> Response:
    return Response(to_json(value), status, {"Location": location} if location else None, "application/json")


def no_content() -> Response:
    response = Response(status=204)
    del response.headers["Content-Type"]
    return response


def read_body(limit: int) -> bytes:
    request.max_content_length = limit
    try:
        return request.get_data()
    except RequestEntityTooLarge:
        raise RequestEntityTooLarge(f"The body is larger than the limit of {limit:,} bytes.") from None


def _view(operation: Operation) -> Callable[..., Response]:
    def view(**arguments: Any) -> Response:
        if not operation.is_open:
            _authenticate()
        try:
            if operation.body:
                arguments["body"] = _decode_body(operation.body)
            if operation.query:
                arguments["query"] = msgspec.convert(request.args.to_dict(), operation.query, strict=False)
        except msgspec.ValidationError as error:
            raise InvalidInput(f"The request does not fit this route: {str(error)[:300]}.") from None
        return operation.handler(**arguments)

    return view


def _decode_body(kind: Any) -> Any:
    data = read_body(service().settings.max_body_bytes).removeprefix(b"\xef\xbb\xbf")
    try:
        return msgspec.json.decode(data, type=kind)
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadRequest(f"The body is not JSON in UTF-8: {error}.") from None


def _authenticate() -> None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthorized("Send the header `Authorization: Bearer KEY`. `codewitness keys create` makes a key.")
    key = keys.authenticate(service().db, secret.strip())
    if key is None:
        raise Unauthorized("That key is unknown, or was revoked.")
    g.caller = key.caller
