"""What a graph is made of: its vocabulary, the facts of a file, nodes and edges, and what was not seen."""
