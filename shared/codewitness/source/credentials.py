"""Gives git a token or a deploy key for the length of one operation."""

from __future__ import annotations

import base64
import os
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from codewitness.errors import SourceError
from codewitness.source import urls
from codewitness.source.git import Git

_TOKEN_USERS = {"bitbucket.org": "x-token-auth", "gitlab.com": "oauth2"}
_ATLASSIAN_API_TOKEN = "ATAT"


@contextmanager
def connected(git: Git, url: str, credential: str | None, known_hosts: Path) -> Iterator[Git]:
    """`git`, allowed the protocol of `url` and armed with the credential. With none, the user's own set-up applies."""
    protocol = urls.protocol_of(url)
    # A user's `insteadOf` rule may turn an HTTPS URL into an SSH one, or back.
    allowed = "file" if protocol == "file" else f"{protocol}:https:ssh"
    git = replace(git, environment={**git.environment, "GIT_ALLOW_PROTOCOL": allowed})
    if not credential:
        yield git
    elif "PRIVATE KEY-----" in credential:
        if protocol != "ssh":
            raise SourceError("A deploy key needs an SSH URL, such as git@host:owner/name.git. Or give a token.")
        with _key_file(credential) as key:
            yield replace(git, environment={**git.environment, "GIT_SSH_COMMAND": _ssh_command(key, known_hosts)})
    elif protocol in ("http", "https"):
        yield _with_token(git, url, credential.strip())
    else:
        raise SourceError("A token needs an HTTPS URL, such as https://host/owner/name.git. Or give a deploy key.")


def _with_token(git: Git, url: str, token: str) -> Git:
    pair = token if ":" in token else f"{user_for(urls.host_of(url), token)}:{token}"
    user, _, password = pair.partition(":")
    if not password:
        # A clone button's `https://alice@host/` only tells the user's credential helper whose password to give.
        return replace(git, config={f"credential.{urls.origin_of(url)}.username": user}, secrets=(f"{user}@",))
    encoded = base64.b64encode(pair.encode()).decode()
    config = {f"http.{urls.origin_of(url)}.extraHeader": f"Authorization: Basic {encoded}", "credential.helper": ""}
    return replace(git, config=config, secrets=(encoded, password))


def user_for(host: str, token: str) -> str:
    """The user name that a host wants beside a token."""
    if host == "bitbucket.org" and token.startswith(_ATLASSIAN_API_TOKEN):
        return "x-bitbucket-api-token-auth"
    return _TOKEN_USERS.get(host, "x-access-token")


@contextmanager
def _key_file(key: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="codewitness-") as folder:
        path = Path(folder, "key")
        path.touch(0o600)
        # OpenSSH refuses a key with CRLF line ends, or without a last line end.
        path.write_bytes("".join(line.strip() + "\n" for line in key.lstrip("\ufeff").strip().splitlines()).encode())
        yield path


def _ssh_command(key: Path, known_hosts: Path) -> str:
    options = {
        "IdentitiesOnly": "yes",
        "IdentityAgent": "none",
        "BatchMode": "yes",
        "StrictHostKeyChecking": "accept-new",
        "UserKnownHostsFile": '"{}"'.format(os.fspath(known_hosts).replace("%", "%%")),
    }
    return shlex.join(["ssh", "-i", os.fspath(key), *(f"-o{name}={value}" for name, value in options.items())])
