"""The join of some projects' ports."""

from __future__ import annotations

from collections.abc import Mapping

from codewitness.graph.links import mentions, packages, rpc
from codewitness.graph.links.directory import Directory
from codewitness.graph.links.http import Requests
from codewitness.graph.links.link import Doubt, Link
from codewitness.graph.links.packages import Dependency
from codewitness.graph.links.queues import Queues
from codewitness.graph.ports import Ports


class System:
    """It depends on nothing but the ports that it is given, so it cannot tell of any other project."""

    def __init__(self, ports: Mapping[str, Ports]) -> None:
        self.ports = dict(sorted(ports.items()))
        self.directory = Directory(self.ports)
        queues = Queues(self.ports, self.directory)
        self.parties = queues.parties
        found = dict.fromkeys(
            [
                *Requests(self.ports, self.directory).join(),
                *rpc.join(self.ports, self.directory),
                *queues.join(),
                *packages.dependencies(self.ports),
            ]
        )
        self.links = [each for each in found if isinstance(each, Link)]
        self.dependencies = [each for each in found if isinstance(each, Dependency)]
        self.doubts = [each for each in found if isinstance(each, Doubt)]
        self.doubts += dict.fromkeys(mentions.unexplained(self.ports, self.directory, self.links))
        self.doubts += packages.undeclared(self.ports, self.dependencies)
