"""Notices where a service holds another's address, though no request to it was recognised.

No table knows every client, so this is what keeps a list of links from passing for whole.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from codewitness.graph.links.directory import Directory, internal_name, words
from codewitness.graph.links.link import Doubt, Link, Unit, unread_link
from codewitness.graph.ports import Endpoint, Mention, Place, Ports, Workload, with_placeholders

_ADDRESS = re.compile(r"(?:https?|wss?|lb|grpc|https\+http)://([\w.-]+)(?:[:/].*)?|([a-z][\w.-]+):\d{2,5}", re.DOTALL)
_HOST_WORDS = frozenset({"host", "hostname", "addr", "address"})
_NOT_CALLED = frozenset({"cors", "origin", "origins", "redirect", "issuer", "audience"})
"""Such a setting names a service for a browser's sake, or to check a token."""


def host_in(text: str) -> str:
    """The name of a service, if the text is an address within a network. Otherwise empty."""
    match = _ADDRESS.fullmatch(text)
    name = internal_name(match[1] or match[2]) if match else None
    return name if name and name != "localhost" else ""


def unexplained(ports: Mapping[str, Ports], directory: Directory, links: Iterable[Link]) -> Iterator[Doubt]:
    reached: dict[Unit, set[Unit]] = defaultdict(set)
    for link in (each for each in links if each.via != "queue" and not each.is_test):
        # What is set at a project's root may be meant for any of its services.
        for sender in (link.sender, directory.unit_of(link.sender.project, "")):
            reached[sender].add(link.receiver)
    for holder, project, mention in _mentions(ports, directory):
        for named in directory.at_host(mention.host, holder.project)[:1]:
            # A link through a gateway ends at the service behind it.
            is_explained = named in reached[holder] or (named in directory.proxies and reached[holder])
            if named != holder and not is_explained and (served := _served_by(named, ports, directory)):
                reason = f"{holder.name} has the address of {named.name}, but no request to it was recognised"
                yield Doubt(project, unread_link(mention.place, reason, served))


def _mentions(ports: Mapping[str, Ports], directory: Directory) -> Iterator[tuple[Unit, str, Mention]]:
    """Each with the service that holds it, and the project whose file it is in."""
    for project, own in ports.items():
        yield from ((directory.unit_of(project, each.place.path), project, each) for each in own.mentions)
    for unit, project, source in directory.configured:
        if unit not in directory.proxies:
            for name, value in (source.settings if isinstance(source, Workload) else source.values).items():
                if host := _host_of_setting(name, directory.readings(with_placeholders(value), unit)[0]):
                    yield unit, project, Mention(Place("", source.path, 0), host)


def _host_of_setting(name: str, value: str) -> str:
    said = words(name)
    if not _NOT_CALLED.isdisjoint(said):
        return ""
    return host_in(value) or (host_in(f"http://{value}") if said[-1] in _HOST_WORDS else "")


def _served_by(unit: Unit, ports: Mapping[str, Ports], directory: Directory) -> list[Endpoint]:
    return [each for each in ports[unit.project].endpoints if directory.unit_of(unit.project, each.place.path) == unit]
