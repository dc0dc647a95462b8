"""The test clients of web frameworks, which hand a request straight to an application."""

from codewitness.frameworks.clients.testing.go import GoClients
from codewitness.frameworks.clients.testing.java import JavaClients
from codewitness.frameworks.clients.testing.javascript import JavaScriptClients
from codewitness.frameworks.clients.testing.python import PythonClients
from codewitness.frameworks.clients.testing.rails_and_laravel import LaravelClient, RailsClient
from codewitness.frameworks.clients.testing.reader import ClientReader, LocalRequest
from codewitness.resolve.model import File

_READERS: dict[str, type[ClientReader]] = {
    "python": PythonClients,
    "typescript": JavaScriptClients,
    "javascript": JavaScriptClients,
    "go": GoClients,
    "java": JavaClients,
    "kotlin": JavaClients,
    "php": LaravelClient,
    "ruby": RailsClient,
}


def find(file: File) -> list[LocalRequest]:
    return _READERS[file.language](file).read() if file.language in _READERS else []
