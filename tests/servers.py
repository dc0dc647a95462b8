"""Servers of a test's own, which it may stop."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import ROOT, free_port


class PrivateServers:
    """Runs `deploy/servers` on a folder and ports of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {"CODEWITNESS_SERVERS_DIR": str(folder), "CODEWITNESS_SERVERS_PORT": str(free_port(run=3))}

    def run(self, *arguments, check=True):
        command = [ROOT / "deploy" / "servers", *arguments]
        done = subprocess.run(command, env=os.environ | self.environment, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def url(self, name):
        """DATABASE, BROKER or GRAPH."""
        exports = dict(line.split("=", 1) for line in self.run("env").stdout.splitlines())
        return exports[f"export CODEWITNESS_TEST_{name}_URL"]


@contextmanager
def private_servers():
    """A set that is not yet started. It avoids pytest's folders, which PostgreSQL's user cannot enter under root."""
    servers = PrivateServers(Path(tempfile.mkdtemp(prefix="codewitness-servers-")))
    try:
        yield servers
    finally:
        servers.run("stop")
        shutil.rmtree(servers.folder)
