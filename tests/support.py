"""Helpers that several areas of the tests share."""

import os
import random
import re
import socket
import subprocess
import textwrap
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

SHOP = Path(__file__).parent / "fixtures" / "shop"
ROOT = Path(__file__).parent.parent


def write_tree(root, text):
    """Write each `--- path` section of `text` as a file under `root`."""
    parts = re.split(r"^--- (.+)\n", textwrap.dedent(text), flags=re.MULTILINE)
    for path, content in zip(parts[1::2], parts[2::2], strict=True):
        file = Path(root) / path.strip()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, encoding="utf-8")
    return Path(root)


def server_url(name):
    """The URL of a test server: DATABASE, BROKER, GRAPH or VECTOR."""
    variable = f"CODEWITNESS_TEST_{name}_URL"
    if url := os.environ.get(variable):
        return url
    if os.environ.get("CODEWITNESS_TEST_REQUIRE_SERVERS") == "1" and name != "VECTOR":
        pytest.fail(f"{variable} is not set, and this run requires the servers")
    pytest.skip(f"{variable} is not set (see deploy/servers)")


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    command = ["git", "-C", str(folder), *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, text, message="Change"):
    """Write a tree into a git repository, making it if need be, and commit. Returns the commit's id."""
    write_tree(folder, text)
    if not (Path(folder) / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def eventually(probe, seconds=90):
    """The first true value that `probe` gives. The deadline only keeps a broken run from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def free_port(run=1):
    """The first of `run` loopback ports that are free, below those that the system hands out by itself."""
    while True:
        first = random.SystemRandom().randrange(20_000, 30_000)
        with suppress(OSError), ExitStack() as probes:
            for port in range(first, first + run):
                probes.enter_context(socket.socket()).bind(("127.0.0.1", port))
            return first
