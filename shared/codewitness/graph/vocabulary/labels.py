"""The labels of nodes."""

from __future__ import annotations

from dataclasses import dataclass

from codewitness.schema import PropertyType

CODE = ("Module", "Class", "Function")


@dataclass(frozen=True)
class Label:
    name: str
    description: str
    nouns: tuple[str, ...]
    """In the singular. Answers use the first."""
    properties: dict[str, PropertyType]
    """Beside `id`, `project` and `name`."""
    kinds: tuple[str, ...] = ()
    """The values of its property `kind`."""


_SYMBOL: dict[str, PropertyType] = {
    "qualified_name": "string",
    "path": "string",
    "start_line": "integer",
    "end_line": "integer",
    "language": "string",
    "is_test": "boolean",
}
_DEFINITION: dict[str, PropertyType] = {
    **_SYMBOL,
    "kind": "string",
    "decorators": "string[]",
    "docstring": "string",
    "is_public": "boolean",
    "is_hook": "boolean",
    "lines": "integer",
}
_PLACE: dict[str, PropertyType] = {"path": "string", "start_line": "integer"}

_LABELS = (
    Label("Project", "An indexed repository.", ("project", "repository", "repo"), {"commit": "string"}),
    Label("Folder", "A directory.", ("folder", "directory"), {"path": "string"}),
    Label(
        "Module",
        "A source file; name is its stem.",
        ("module", "file"),
        {**_SYMBOL, "docstring": "string", "lines": "integer", "is_generated": "boolean"},
    ),
    Label(
        "Class",
        "A named type; modifiers may hold abstract, static and record.",
        ("type",),
        {**_DEFINITION, "modifiers": "string[]"},
        ("class", "interface", "struct", "enum", "trait", "alias"),
    ),
    Label(
        "Function",
        "A function, or a method if a Class DEFINES it.",
        ("function",),
        {
            **_DEFINITION,
            "signature": "string",
            "parameters": "string[]",
            "return_type": "string",
            "is_async": "boolean",
            "complexity": "integer",
        },
        ("function", "method", "constructor"),
    ),
    Label(
        "Variable",
        "A module-level variable or a field.",
        ("variable",),
        {**_SYMBOL, "kind": "string", "is_public": "boolean"},
        ("constant", "variable", "field"),
    ),
    Label(
        "External",
        "A symbol or module outside the repository, such as subprocess.run.",
        ("external symbol",),
        {"qualified_name": "string", "package": "string"},
    ),
    Label(
        "Package",
        "A declared dependency.",
        ("dependency", "declared package"),
        {"version": "string", "ecosystem": "string"},
    ),
    Label(
        "Route",
        "An HTTP route or rpc that the project serves.",
        ("route", "endpoint", "rpc"),
        {"method": "string", "url": "string", **_PLACE, "is_test": "boolean", "middleware": "string[]"},
    ),
    Label(
        "Middleware",
        "Middleware, or a guard, decorator or dependency, where it is applied. qualified_name has its arguments.",
        ("middleware",),
        {**_PLACE, "qualified_name": "string", "is_global": "boolean"},
    ),
    Label("EnvVar", "An environment variable.", ("environment variable", "env var", "env variable"), {}),
    Label(
        "Table",
        "A database table, by the name that the database knows. model names one that is no class.",
        ("table", "database table"),
        {
            "path": "string",
            "start_line": "integer",
            "columns": "string[]",
            "orm": "string",
            "model": "string",
            "migration": "string",
            "is_join": "boolean",
        },
    ),
    Label("Topic", "A queue, topic, subject, named task or in-process event.", ("topic", "queue", "event"), {}),
    Label(
        "Service",
        "A deployable unit: a folder with its own manifest, image or entry point.",
        ("service", "microservice"),
        {"path": "string"},
    ),
    Label(
        "Port",
        "A route or rpc as other projects know it. Ports join on key; host is the service that a request names.",
        ("port",),
        {"via": "string", "key": "string", "host": "string"},
    ),
)

LABELS = {label.name: label for label in _LABELS}
