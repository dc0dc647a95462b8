"""The calls and reads that a framework makes on a project's behalf, so that impact and tests follow them."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.django_settings import Setting, settings_in
from codewitness.frameworks.wiring import (
    django,
    dotnet,
    events,
    fastapi,
    inherited,
    injection,
    laravel,
    mediator,
    nest,
    spring,
)
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File

Finding = (
    events.Publishes
    | events.Consumes
    | Setting
    | django.ReadsSetting
    | nest.StandsIn
    | mediator.Handler
    | mediator.Sent
)


def _find(graph: GraphBuilder, file: File) -> Iterator[Finding]:
    if file.language == "python":
        fastapi.link(graph, file)
        yield from settings_in(file)
        yield from django.find(graph, file)
    elif file.language in ("java", "kotlin"):
        yield from spring.find(file)
    elif file.language == "typescript":
        yield from nest.find(file)
    elif file.language == "php":
        yield from laravel.find(graph, file)
    elif file.language == "csharp":
        dotnet.link(graph, file)
        yield from mediator.find(graph, file)
    inherited.link(graph, file)
    injection.link(graph, file)


def _join(graph: GraphBuilder, findings: list[object]) -> None:
    for module in (events, django, nest, mediator):
        module.join(graph, findings)


EXTENSION = Extension(Finding, _find, _join)
