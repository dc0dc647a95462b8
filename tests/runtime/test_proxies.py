"""A key or code that is meant for a server on this machine must not pass through the environment's proxy."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import build_opener

import pytest

from codewitness.errors import CodewitnessError
from codewitness.runtime.proxies import may_use_proxy
from codewitness.stores.vector.qdrant_store import QdrantStore
from codewitness_cli.remote import Remote

KEY = "cw_secret"


class _Refusing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(str(self.headers))
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_error(403)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


@contextmanager
def listening():
    """A server that notes the headers of each request, and refuses it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Refusing) as server:
        server.url, server.seen = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure connection")
@pytest.mark.parametrize(
    "call",
    [lambda url: QdrantStore(url, KEY, "test").ping(), lambda url: Remote(url, KEY).ask("who calls main?")],
    ids=["qdrant", "cli"],
)
def test_a_key_goes_straight_to_a_local_server(call, monkeypatch):
    with listening() as server, listening() as proxy:
        for name, value in {"http_proxy": proxy.url, "all_proxy": proxy.url, "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        with pytest.raises(CodewitnessError):
            call(server.url)
        assert proxy.seen == [] and KEY in server.seen[0]

        # A client with no guard shows that the proxy was in force.
        with pytest.raises(HTTPError) as refusal:
            build_opener().open(server.url)
        refusal.value.close()
        assert len(proxy.seen) == 1


def test_only_plain_http_to_this_machine_is_kept_from_a_proxy():
    local = ["http://localhost:1", "http://LOCALHOST.", "http://a.localhost", "http://127.9.9.9", "http://[::1]:1"]
    others = ["https://localhost", "http://localhost.example", "http://192.0.2.1"]
    assert [url for url in (*local, "http://0.0.0.0", *others) if may_use_proxy(url)] == others
