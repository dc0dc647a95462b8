"""The test clients of web frameworks, which hand a request straight to an application."""

from codewitness.frameworks.by_language import ByLanguage
from codewitness.frameworks.clients.testing.reader import ClientReader, LocalRequest
from codewitness.resolve.model import File

_READERS = ByLanguage[type[ClientReader]](
    __name__,
    {
        "python": "python.PythonClients",
        "javascript typescript": "javascript.JavaScriptClients",
        "go": "go.GoClients",
        "java kotlin": "java.JavaClients",
        "php": "rails_and_laravel.LaravelClient",
        "ruby": "rails_and_laravel.RailsClient",
    },
)


def find(file: File) -> list[LocalRequest]:
    return [request for reader in _READERS[file.language] for request in reader(file).read()]
