import socket
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest

from codewitness.errors import StoreUnavailable
from codewitness.jobs.broker import Broker


@pytest.fixture
def server(tmp_path):
    """The port of a TLS server whose certificate is its own and names only localhost, and what it was sent."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(["openssl", *request.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    received = []

    def serve():
        while listener.fileno() >= 0:
            with suppress(OSError), context.wrap_socket(listener.accept()[0], server_side=True) as connection:
                received.append(connection.recv(1000))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.1)
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1], received


@pytest.mark.parametrize(
    ("host", "is_trusted", "is_sent"),
    [("localhost", False, False), ("127.0.0.1", True, False), ("localhost", True, True)],
)
def test_the_password_goes_only_to_a_server_that_proves_its_name(settings, tmp_path, server, host, is_trusted, is_sent):
    port, received = server
    query = f"?ssl_ca_certs={tmp_path / 'certificate'}" if is_trusted else ""
    broker = Broker(settings.replace(broker_url=f"rediss://:hunter2@{host}:{port}/0{query}"), "test")
    with pytest.raises(StoreUnavailable):
        broker.ping()
    assert (b"hunter2" in b"".join(received)) is is_sent
