"""HTTP routes and their handlers."""

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import Finding
from codewitness.frameworks.web.go import GoReader
from codewitness.frameworks.web.javascript import JavaScriptReader
from codewitness.frameworks.web.python import PythonReader
from codewitness.frameworks.web.reader import RouteReader
from codewitness.frameworks.web.spring import SpringReader
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File

_READERS: dict[str, type[RouteReader]] = {
    "python": PythonReader,
    "typescript": JavaScriptReader,
    "javascript": JavaScriptReader,
    "go": GoReader,
    "java": SpringReader,
}


def find(graph: GraphBuilder, file: File) -> list[Finding]:
    return _READERS[file.language](file).read() if file.language in _READERS else []


def router_key(term: Term) -> str:
    """The key of the application or router that an expression is, or ""."""
    found = _READERS[term.file.language](term.file).router(term)
    return found.key if found else ""
