from codewitness.graph.links.libraries import Libraries
from codewitness.graph.links.system import System
from tests.resolve.helpers import build


def joined(**projects):
    """The join of tiny projects, each given as `--- path` sections."""
    return System({name: build(text, project=name).ports for name, text in projects.items()})


def short(node_id):
    return node_id.rpartition(":")[2]


def links(system):
    """Each link as its sender, its key and its receiver, which is a service where no handler is known."""
    return {
        (short(each.sent_at.holder), each.key, short(each.received_at.holder) or each.receiver.name)
        for each in system.links
    }


def doubts(system):
    return {(each.gap.cause, short(each.gap.holder)) for each in system.doubts}


def libraries(system):
    return Libraries(system.ports, system.dependencies, lambda project: system.ports[project].symbols)


def library_edges(system):
    found = libraries(system).edges()
    return {(short(each.source[1]), each.relationship, short(each.target[1])) for each in found}
