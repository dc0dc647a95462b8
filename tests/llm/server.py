"""A scripted OpenAI-compatible server on a loopback port.

Import the `model_server` fixture, queue replies with `model_server.script(...)`, and point codewitness at it with
`model_server.configure(settings)` or, for a child process, `model_server.environment`.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

MODEL = "scripted"


@dataclass
class Response:
    body: dict | str
    status: int = 200
    headers: dict = field(default_factory=dict)
    trickles: bool = False


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """All that the messages say."""
        return "\n".join(message["content"] or "" for message in self.body["messages"])


def says(content, *, finish_reason="stop", tokens=(100, 20), fingerprint=None, **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
    }
    usage = (
        {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)} if tokens else None
    )
    completion = {"id": "1", "object": "chat.completion", "model": MODEL, "system_fingerprint": fingerprint}
    return Response(completion | {"choices": [choice], "usage": usage})


def writes(cypher):
    return says(f"```cypher\n{cypher}\n```")


def claims(*said):
    return says(json.dumps({"claims": said}))


def chooses(analysis, **arguments):
    return says(f"```json\n{json.dumps({'analysis': analysis, 'arguments': arguments})}\n```")


def calls(*tools, **options):
    """Tool calls, each a pair of a name and its arguments. Arguments given as text are sent as they are."""
    listed = [
        {
            "id": f"call-{number}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
        }
        for number, (name, arguments) in enumerate(tools)
    ]
    return says(None, finish_reason="tool_calls", tool_calls=listed, **options)


def fails(status, message="It broke.", headers=None):
    return Response({"error": {"message": message}}, status, {"Retry-After": "0"} | (headers or {}))


def stalls():
    """A reply that keeps arriving, a space at a time, and never ends."""
    return Response("", trickles=True)


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"CODEWITNESS_LLM_MODEL": MODEL, "CODEWITNESS_LLM_BASE_URL": self.url}
        self.requests = []
        self.replies = deque()
        self.stopping = threading.Event()

    def script(self, *replies):
        """Queue replies: text, a `Response`, or a function from the `Request` to either."""
        self.replies.extend(replies)

    def configure(self, settings, **changes):
        return settings.replace(**{"llm_model": MODEL, "llm_base_url": self.url, **changes})

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        reply = self.server.replies.popleft() if self.server.replies else fails(410, "The script has ended.")
        reply = reply(request) if callable(reply) else reply
        try:
            self._send(says(reply) if isinstance(reply, str) else reply)
        except ConnectionError:
            self.close_connection = True

    def _send(self, response):
        self.send_response(response.status)
        for name, value in ({"Content-Type": "application/json"} | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        while response.trickles and not self.server.stopping.wait(0.02):
            self.wfile.write(b" ")
        self.wfile.write((response.body if isinstance(response.body, str) else json.dumps(response.body)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model_server():
    with ModelServer() as server:
        yield server
