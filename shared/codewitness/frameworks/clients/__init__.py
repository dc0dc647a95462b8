"""HTTP clients. Each language's reader gives the requests of a file, and the base URLs that it sets."""

from collections.abc import Callable, Iterable

from codewitness.frameworks.clients import csharp, go, java, javascript, others, python
from codewitness.frameworks.clients.reader import Sent
from codewitness.frameworks.outside.passing import Passed
from codewitness.resolve.model import File

_READERS: dict[str, Callable[[File], Iterable[Sent | Passed]]] = {
    "python": python.read,
    "typescript": javascript.read,
    "javascript": javascript.read,
    "go": go.read,
    "java": java.read,
    "kotlin": java.read,
    "csharp": csharp.read,
    "php": others.read,
    "ruby": others.read,
    "rust": others.read,
}


def find(file: File) -> Iterable[Sent | Passed]:
    return _READERS[file.language](file) if file.language in _READERS else ()
