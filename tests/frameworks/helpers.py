from tests.resolve.helpers import build, edges, names


def routes(graph):
    """Each route as `METHOD url`, followed by its handler if it has one."""
    name = names(graph)
    handlers = {edge.target: name[edge.source] for edge in graph.edges if edge.label == "HANDLES"}
    found = [node for node in graph.nodes if node.label == "Route"]
    return sorted(f"{name[node.id]} {handlers.get(node.id, '')}".strip() for node in found)


def requests(graph):
    """Each request as the caller's own name and the handler, or else the route, that it reaches."""
    name = names(graph)
    handlers = {edge.target: name[edge.source] for edge in graph.edges if edge.label == "HANDLES"}
    found = [edge for edge in graph.edges if edge.label == "REQUESTS"]
    return sorted(
        (name[edge.source].rpartition(".")[2], handlers.get(edge.target, name[edge.target])) for edge in found
    )


def variables_read(text):
    return {(reader.rpartition(".")[2], variable) for reader, variable in edges(build(text), "READS_ENV")}


def handlers(graph):
    """Like `routes`, with only the handler's class and name."""
    name = {node.id: node.id.split(":", 2)[-1] for node in graph.nodes}
    found = {edge.target: name[edge.source] for edge in graph.edges if edge.label == "HANDLES"}
    served = [node for node in graph.nodes if node.label == "Route"]
    return {f"{node.properties['name']} {found.get(node.id, '')}".strip() for node in served}


def lines(text):
    return {line.strip() for line in text.strip().splitlines()}


def route_gaps(graph):
    return [(gap.path, gap.line) for gap in graph.gaps if "Route" in gap.hides]
