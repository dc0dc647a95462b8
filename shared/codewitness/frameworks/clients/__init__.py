"""HTTP clients. Each language's reader gives the requests of a file, and the base URLs that it sets."""

from collections.abc import Callable, Iterable, Iterator

from codewitness.frameworks.by_language import ByLanguage
from codewitness.frameworks.clients import unknown
from codewitness.frameworks.clients.reader import Sent
from codewitness.frameworks.outside.passing import Passed
from codewitness.graph.ports import Mention
from codewitness.resolve.model import File

_READERS = ByLanguage[Callable[[File], Iterable[Sent | Passed]]](
    __name__,
    {
        "python": "python.read",
        "javascript typescript": "javascript.read",
        "go": "go.read",
        "java kotlin": "java.read",
        "csharp": "csharp.read",
        "php ruby rust": "others.read",
    },
)


def find(file: File) -> Iterator[Sent | Passed | Mention]:
    found = [each for read in _READERS[file.language] for each in read(file)]
    yield from found
    yield from unknown.read(file, {each.place.line for each in found if isinstance(each, Sent)})
