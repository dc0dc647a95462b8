"""The parts of a URL that say where it leads."""

from __future__ import annotations

import re
from typing import NamedTuple

from codewitness.graph.url_patterns import HOLE

_ABSOLUTE = re.compile(r"(?:[a-z+\0]+:)?//(?:[^/@]*@)?(\[[^\]/]*\]|[^/:]*)(?::([^/]*))?(.*)", re.DOTALL | re.I)
_HOST_AND_PORT = re.compile(r"[\w.-]+:\d+(/|$)")
_LOOPBACK = re.compile(r"(.+\.)?localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1\]|host\.docker\.internal")


class Address(NamedTuple):
    host: str
    """Empty for a relative URL, and HOLE where only a run would tell."""
    port: int
    path: str

    @classmethod
    def parse(cls, url: str) -> Address:
        url = re.split(r"[?#]", re.sub(f"{HOLE}+", HOLE, url.strip()), maxsplit=1)[0]
        if match := _ABSOLUTE.fullmatch(f"//{url}" if _HOST_AND_PORT.match(url) else url):
            port = int(match[2]) if (match[2] or "").isdecimal() else 0
            host = match[1].lower()
            if HOLE in host:
                # What is written of a domain on the internet shows that it is not one of the services.
                return cls(host if re.search(r"\.[a-z]+\.[a-z]+$", host) else HOLE, port, match[3] or "/")
            return cls(host, port, match[3] or "/")
        if url.startswith(HOLE):
            return cls(HOLE, 0, re.sub(f"^{HOLE}(:[^/]*)?", "", url))
        return cls("", 0, url.removeprefix("./"))

    @property
    def is_local(self) -> bool:
        return not self.host or bool(_LOOPBACK.fullmatch(self.host))
