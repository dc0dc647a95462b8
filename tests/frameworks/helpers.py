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
