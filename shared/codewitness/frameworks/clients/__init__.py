"""HTTP clients. Each language's reader gives the requests of a file, and the base URLs that it sets."""

from collections.abc import Callable, Iterable, Iterator

from codewitness.frameworks.clients import csharp, go, java, javascript, others, python, unknown
from codewitness.frameworks.clients.reader import Sent
from codewitness.frameworks.outside.passing import Passed
from codewitness.graph.ports import Mention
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


def find(file: File) -> Iterator[Sent | Passed | Mention]:
    found = list(_READERS[file.language](file)) if file.language in _READERS else []
    yield from found
    yield from unknown.read(file, {each.place.line for each in found if isinstance(each, Sent)})
