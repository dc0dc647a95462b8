"""HTTP clients. They share one pass with the routes, since a request is joined to the route that it reaches."""

from codewitness.frameworks import web
from codewitness.frameworks.clients import joining
from codewitness.frameworks.clients.go import GoClients
from codewitness.frameworks.clients.java import JavaClients
from codewitness.frameworks.clients.javascript import JavaScriptClients
from codewitness.frameworks.clients.python import PythonClients
from codewitness.frameworks.clients.reader import ClientReader, Request
from codewitness.frameworks.web.findings import Finding
from codewitness.frameworks.web.table import add_routes
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File

_READERS: dict[str, type[ClientReader]] = {
    "python": PythonClients,
    "typescript": JavaScriptClients,
    "javascript": JavaScriptClients,
    "go": GoClients,
    "java": JavaClients,
}


def _find(graph: GraphBuilder, file: File) -> list[Finding | Request]:
    requests = _READERS[file.language](file).read() if file.language in _READERS else []
    return [*web.find(graph, file), *requests]


def _join(graph: GraphBuilder, findings: list[Finding | Request]) -> None:
    table = add_routes(graph, [each for each in findings if not isinstance(each, Request)])
    joining.join(graph, [each for each in findings if isinstance(each, Request)], table)


EXTENSION = Extension(Finding | Request, _find, _join, web.inline_handlers)
