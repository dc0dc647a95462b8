"""The builds that a Go file takes part in, from its name and its `//go:build` line.

A set of builds is a bit mask over every system and processor, each without and with the project's own tags.
The lowest bit is the plain build for linux/amd64.
"""

from __future__ import annotations

import re
from collections import deque
from functools import cache, lru_cache
from itertools import product

_UNIX = ("linux", "darwin", "freebsd", "openbsd", "netbsd", "dragonfly", "solaris", "illumos", "aix", "android", "ios")
_SYSTEMS = (*_UNIX, "windows", "plan9", "js", "wasip1", "zos")
_PROCESSORS = (
    "amd64", "arm64", "386", "arm", "wasm", "riscv64", "loong64", "s390x", "ppc64", "ppc64le",
    "mips", "mipsle", "mips64", "mips64le",
)  # fmt: skip
_BUILDS = list(product((False, True), _SYSTEMS, _PROCESSORS))
_ALL = (1 << len(_BUILDS)) - 1
_TAGGED = _ALL & ~(_ALL >> len(_BUILDS) // 2)
_TOKEN = re.compile(r"&&|\|\||[!()]|[\w.]+")
_MAX_TOKENS = 500


def builds_of(stem: str, constraints: tuple[str, ...]) -> int:
    return _builds_of(stem.removesuffix("_test").partition("_")[2], constraints)


@lru_cache(maxsize=4096)
def _builds_of(ending: str, constraints: tuple[str, ...]) -> int:
    found, suffixes = _ALL, ending.split("_")
    for names in (_PROCESSORS, _SYSTEMS):
        if suffixes and suffixes[-1] in names:
            found &= _with_tag(suffixes.pop())
    for constraint in constraints:
        found &= _any(deque(_TOKEN.findall(constraint)[:_MAX_TOKENS]))
    # Own tags are all on or all off here, so `a && !b` seems to hold nowhere.
    return found or _TAGGED


@cache
def _with_tag(tag: str) -> int:
    if tag == "gc" or tag.startswith("go1."):
        return _ALL
    names = _UNIX if tag == "unix" else (tag,)
    return sum(1 << bit for bit, (_, system, cpu) in enumerate(_BUILDS) if system in names or cpu == tag) or _TAGGED


def _any(tokens: deque[str]) -> int:
    found, term = 0, _single(tokens)
    while tokens and (operator := tokens.popleft()) != ")":
        if operator == "&&":
            term &= _single(tokens)
        else:
            found, term = found | term, _single(tokens)
    return found | term


def _single(tokens: deque[str]) -> int:
    token = tokens.popleft() if tokens else ""
    if token == "!":
        return _ALL & ~_single(tokens)
    return _any(tokens) if token == "(" else _with_tag(token)
