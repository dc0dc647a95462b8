"""Tells git URLs from folders, checks what callers name, and keeps credentials out of sight."""

from __future__ import annotations

import os
import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from codewitness.errors import Forbidden, InvalidInput
from codewitness.settings import Settings
from codewitness.text.redaction import redact

MAX_SOURCE_LENGTH = 2000
MAX_REF_LENGTH = 255
PROTOCOLS = ("https", "http", "ssh", "git", "file")

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://")
_SCP = re.compile(r"(?:[^@/:\s]+@[^@/:\s]+|[\w-]+(?:\.[\w-]+)+):.")
_HOST = r"(?P<host>\w[\w.-]*|\[[0-9a-fA-F:.]+\])"
_AUTHORITY = re.compile(rf"(?:(?P<user>[^-@/\\?#][^/\\?#]*)@)?{_HOST}(?::(?P<port>\d{{1,5}}))?", re.ASCII)
_SCP_AUTHORITY = re.compile(rf"(?:\w[\w.-]*@)?{_HOST}", re.ASCII)
_TOKEN = re.compile(r"(?:gh[a-z]_|github_pat_|gl[a-z]+-|AT[A-Z]{2})\S{16,}|(?=.*\d)[\w=+/-]{32,}")
_BAD_REF = re.compile(r"[\x00-\x20\x7f~^:?*\[\\\ud800-\udfff]|\.\.|@\{|//|^[-+/.]|/\.|\.lock(/|$)|[/.]$|^@$")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def is_git_url(text: str) -> bool:
    """Whether `text` is `scheme://...` or `user@host:path`, and so not a folder."""
    return bool(_SCHEME.match(text) or _SCP.match(text))


def split_credential(source: str) -> tuple[str, str | None]:
    """An HTTP URL without its login, and the login: `user:password`, a token, or `user:` for a user name alone.

    Any other source comes back as it is.
    """
    found = re.fullmatch(r"(https?://)([^/]+)@([^/@]+(?:/.*)?)", source, re.IGNORECASE)
    if not found:
        return source, None
    user, _, password = map(unquote, found[2].partition(":"))
    is_token = not password and _TOKEN.fullmatch(user)
    return found[1] + found[3], user if is_token else f"{user}:{password}"


def default_project_name(source: str) -> str:
    """The last part of a URL or folder, made fit to name a project."""
    location = split_credential(source)[0] if is_git_url(source) else os.path.abspath(os.path.expanduser(source))
    parts = [part for part in re.split(r"[/\\:]", location) if part and part != ".git"]
    name = unquote(parts[-1]).removesuffix(".git") if parts else ""
    return re.sub(r"[^\w.@+-]+", "-", unicodedata.normalize("NFC", name)).lstrip(".@+-").rstrip(".-")[:100] or "project"


def check_ref(ref: str) -> str:
    """Refuse what git would not take as a branch, tag or commit, or might take as an option."""
    if not ref or len(ref) > MAX_REF_LENGTH or _BAD_REF.search(ref):
        raise InvalidInput(f"{ref[:80]!r} cannot name a branch, tag or commit. Give a name such as main or v1.2.")
    return ref


def check_url(url: str) -> None:
    """Refuse a git URL that is malformed, or that git and this module might read differently."""
    _check_text(url)
    if protocol_of(url) not in PROTOCOLS:
        raise InvalidInput(f"{redact(url)} uses a protocol that is not supported. Use one of: {', '.join(PROTOCOLS)}.")
    if protocol_of(url) != "file":
        _address_of(url)


def protocol_of(url: str) -> str:
    """The transport that git uses for a URL."""
    return found[1] if (found := _SCHEME.match(url)) else "ssh"


def host_of(url: str) -> str:
    """The host of a remote URL, in lower case."""
    return _address_of(url)[0]


def check_remote_source(source: str, settings: Settings) -> None:
    """Refuse a source that a caller of the API may not name: see `LOCAL_SOURCES` and `GIT_HOSTS`."""
    _check_text(source)
    if not is_git_url(source):
        _check_local(source, settings)
        return
    check_url(source)
    if protocol_of(source) == "file":
        # Git keeps `?` and `#` in the path, and reads `file://host/path` in its own way.
        _check_local(unquote(source.removeprefix("file://")), settings)
        return
    host, port = _address_of(source)
    if not any(_allows(entry.lower(), host, port) for entry in settings.git_hosts):
        raise Forbidden(f"The git host {host} is not allowed. An operator can add it to CODEWITNESS_GIT_HOSTS.")


def origin_of(url: str) -> str:
    """The scheme, host and port of an HTTP URL, as git scopes its settings."""
    parts = urlsplit(split_credential(url)[0])
    return f"{parts.scheme}://{parts.netloc}/"


def _check_text(source: str) -> None:
    if not source.strip():
        raise InvalidInput("The source is empty. Give a folder or a git URL.")
    if len(source) > MAX_SOURCE_LENGTH:
        raise InvalidInput(f"The source is longer than {MAX_SOURCE_LENGTH} characters.")
    if _UNPRINTABLE.search(source):
        raise InvalidInput("The source holds a control character. Give a folder or a git URL.")


def _address_of(url: str) -> tuple[str, str | None]:
    if _SCHEME.match(url):
        found = _AUTHORITY.fullmatch(url.split("/")[2])
        is_web = protocol_of(url) in ("http", "https")
        # Outside HTTP, git decodes the authority before it looks for the host, and hands any password to ssh.
        if found and (is_web or re.fullmatch(r"[\w.-]*", found["user"] or "")):
            return found["host"].lower(), found["port"]
    elif (found := _SCP_AUTHORITY.fullmatch(url.partition(":")[0])) and not url.partition(":")[2].startswith(":"):
        return found["host"].lower(), None
    raise InvalidInput(
        f"{redact(url)} is not a valid git URL. Write it as https://host/owner/name.git or git@host:owner/name.git."
    )


def _allows(entry: str, host: str, port: str | None) -> bool:
    return entry in ("*", host, f"{host}:{port}") or (entry.startswith("*.") and host.endswith(entry[1:]))


def _check_local(path: str, settings: Settings) -> None:
    if os.path.isabs(path) and "\0" not in path:
        real = Path(os.path.realpath(path))
        if any(real.is_relative_to(os.path.realpath(os.path.expanduser(root))) for root in settings.local_sources):
            return
    raise Forbidden(
        "A local source must be an absolute path under a folder that CODEWITNESS_LOCAL_SOURCES lists. "
        "Give a git URL, or ask an operator to list the folder."
    )
