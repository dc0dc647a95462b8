"""Which settings are kept. Files of settings hold secrets, so a value stays only if it is shaped like an address."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile

from codewitness.graph.links.directory import internal_name, words
from codewitness.graph.ports import Blank, with_placeholders

_SECRET = frozenset("secret password passwd pass pwd token key apikey credential credentials salt dsn".split())  # noqa: SIM905
_HOST_WORDS = frozenset("host hostname addr address endpoint url uri service server upstream".split())  # noqa: SIM905
_LISTS_OF_HOSTS = frozenset({"hosts", "addresses", "endpoints", "urls", "locations"})
_TOPIC_WORDS = frozenset("topic topics queue queues exchange subject channel routing destination stream".split())  # noqa: SIM905
_PATH_WORDS = frozenset({"path", "prefix", "url", "base"})
_URL = re.compile(r"((?:https?|lb|grpc|https\+http)://)(?:[^/]*@)?([\w.\0-]+)(:[\d\0]+)?(/[^?#]*)?([?#].*)?")
_HOST = re.compile(r"[a-z\0][a-z0-9._\0-]{0,62}(:[\d\0]+)?")
_TOPIC = re.compile(r"[A-Za-z\0][\w.:/*#>\0-]{0,79}")
_SEGMENT = re.compile(r"\0|[A-Za-z][a-z_-]{0,23}(?:[A-Z][a-z]{2,}){0,3}|v\d[\d.]{0,3}|")
_MAX_LENGTH = 500


def addresses(settings: Iterable[tuple[str, object]]) -> dict[str, str]:
    """The first value of each name that says where a service or a topic is."""
    kept: dict[str, str] = {}
    for name, value in settings:
        if isinstance(value, str | int) and not isinstance(value, bool) and (found := address(name, str(value))):
            kept.setdefault(name, found)
    return kept


def address(name: str, value: str) -> str:
    """The value with no user, password or query, and with no path that may be a token. Empty if it is no address."""
    said = words(name)
    if not said or len(value) > _MAX_LENGTH or (said[-1] in _SECRET and "routing" not in said):
        return ""
    text = with_placeholders(value.strip())
    shape = "".join("\0" if isinstance(piece, Blank) else piece for piece in text)
    # Dropping a user that is a placeholder would put the other placeholders in the wrong places.
    kept = "" if "\0" in shape.rpartition("@")[0] else _kept(said, shape)
    blanks = iter([piece for piece in text if isinstance(piece, Blank)])
    return re.sub("\0", lambda _: _placeholder(name, next(blanks)), kept)


def _placeholder(name: str, blank: Blank) -> str:
    default = "".join(piece for piece in blank.default if isinstance(piece, str))
    kept = address(blank.name, default) or (address(name, default) if _SECRET.isdisjoint(words(blank.name)) else "")
    return f"${{{blank.name}:{kept}}}" if kept else f"${{{blank.name}}}"


def _kept(said: list[str], shape: str) -> str:
    """`said` are the words of the setting's name, and `shape` its value with a NUL for each placeholder."""
    is_topic = not _TOPIC_WORDS.isdisjoint(said) and _SECRET.isdisjoint(said[:-1] if "routing" in said else said)
    if url := _URL.fullmatch(shape):
        return _kept_url(url, said, is_topic)
    if said[-1] == "port":
        is_safe = shape.isdecimal() or shape == "\0"
    elif is_topic:
        is_safe = bool(_TOPIC.fullmatch(shape))
    elif shape.startswith("/") or (said[-1] in _PATH_WORDS and shape.startswith("\0")):
        is_safe = _plain_path(shape) == shape
    else:
        is_safe = _names_a_host(said) and bool(_HOST.fullmatch(shape))
    return shape if is_safe else ""


def _names_a_host(said: list[str]) -> bool:
    is_listed = not _LISTS_OF_HOSTS.isdisjoint(said) and said[-1] in ("api", "svc") and _SECRET.isdisjoint(said)
    is_name = said[-2:] in (["application", "name"], ["service", "name"], ["host", "name"])
    return said[-1] in _HOST_WORDS or is_name or is_listed


def _kept_url(url: re.Match[str], said: list[str], is_topic: bool) -> str:
    scheme, host, port, path = url[1], url[2], url[3] or "", url[4] or ""
    if is_topic and (host.startswith("sqs.") or internal_name(host)):
        # The path of a queue at SQS holds the account, and then the name.
        return "" if "\0" in url[0] else f"{scheme}sqs/{path.rpartition('/')[2]}"
    is_webhook = "webhook" in said or "hooks" in host
    return scheme + host + port + ("" if is_webhook else _plain_path(path))


def _plain_path(path: str) -> str:
    return "/".join(takewhile(_SEGMENT.fullmatch, path.split("/")))
