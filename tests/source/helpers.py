import base64
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from codewitness.source.origins import open_origin
from codewitness.source.scanning import Scanner

TOKEN = "s3cr3t-t0ken-value"


def is_wanted(path):
    return path.endswith((".py", ".js", ".ts", ".go", ".java"))


def origin(settings, source, ref=None, credential=None):
    return open_origin(settings, "sample", str(source), ref, lambda: credential)


def scan(settings, source, ref=None, credential=None):
    return origin(settings, source, ref, credential).scan(Scanner(settings, is_wanted))


def touch(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("x = 1\n")
    return root


def kinds(skipped):
    """Each skipped path with the part of its reason before the colon."""
    return {path: reason.partition(":")[0] for path, reason in skipped.items()}


class GitHandler(BaseHTTPRequestHandler):
    """Checks the password, then hands the request to `git http-backend`."""

    def do_GET(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((self.path, body))
        if server.stalls:
            server.closing.wait()
        elif self.path.startswith("/moved"):
            self.reply(301, [("Location", server.url + self.path.removeprefix("/moved"))])
        elif server.token and self.password() != server.token:
            self.reply(401, [("WWW-Authenticate", 'Basic realm="git"')])
        else:
            self.run_backend(body)

    do_POST = do_GET

    def password(self):
        pair = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        self.server.users.add(pair.partition(":")[0])
        return pair.partition(":")[2]

    def run_backend(self, body):
        path, _, query = self.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.reply(int(headers.pop("Status", "200")[:3]), headers.items(), content)

    def reply(self, status, headers, content=b""):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", str(len(content)))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def git_server(root, token=None):
    """Serves the repositories under `root` over HTTP on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHandler) as server:
        server.root, server.token, server.stalls = root, token, False
        server.requests, server.users, server.closing = [], set(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def files_holding(root, secret):
    encoded = base64.b64encode(f"x-access-token:{secret}".encode())
    contents = {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and "vectors" not in path.parts}
    return [path for path, content in contents.items() if secret.encode() in content or encoded in content]
