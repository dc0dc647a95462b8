"""HTTP routes, their handlers, and the client calls that reach them."""

from collections.abc import Iterable

from codewitness.frameworks.web import findings, joining
from codewitness.frameworks.web.go import GoReader
from codewitness.frameworks.web.javascript import JavaScriptReader
from codewitness.frameworks.web.python import PythonReader
from codewitness.frameworks.web.reader import RouteReader
from codewitness.frameworks.web.spring import SpringReader
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File

_READERS: dict[str, type[RouteReader]] = {
    "python": PythonReader,
    "typescript": JavaScriptReader,
    "javascript": JavaScriptReader,
    "go": GoReader,
    "java": SpringReader,
}


def _find(graph: GraphBuilder, file: File) -> Iterable[findings.Finding]:
    return _READERS[file.language](file).read() if file.language in _READERS else ()


EXTENSION = Extension(findings.Finding, _find, joining.join)
