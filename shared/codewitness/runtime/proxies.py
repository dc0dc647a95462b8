"""When the proxy that the environment names may be used."""

from __future__ import annotations

import ipaddress
from urllib.parse import urlsplit


def may_use_proxy(url: str) -> bool:
    """A proxy must not read, or carry off this machine, what is meant for a local server. Over TLS it cannot."""
    parts = urlsplit(url)
    return parts.scheme != "http" or not _is_loopback(parts.hostname or "")


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
