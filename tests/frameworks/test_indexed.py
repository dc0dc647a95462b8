"""Through the real indexer and store."""

import re
from pathlib import Path

from tests.support import write_tree


def test_routes_dependencies_and_other_languages_can_be_queried(witness, tmp_path):
    root = tmp_path / "project"
    write_tree(
        root,
        """
        --- app.py
        import flask, yaml
        app = flask.Flask("shop")
        @app.get("/cart")
        def cart(): ...
        --- tool.rb
        def run = help
        def help; end
        """,
    )
    (root / "requirements.txt").write_bytes("PyYAML==6\r\n".encode("utf-16"))
    witness.index(root, vectors=False)

    def rows(query):
        return [tuple(row.values()) for row in witness.cypher(query).rows]

    page = (Path(__file__).parents[2] / "docs/frameworks.md").read_text("utf-8")
    assert rows(re.search(r"```cypher\n(.*?)```", page, re.DOTALL)[1]) == [("pyyaml", "app.py")]
    assert rows("MATCH (f:Function)-[:HANDLES]->(r:Route) RETURN f.name, r.name") == [("cart", "GET /cart")]
    assert rows("MATCH (f:Function {language: 'ruby'})-[:CALLS]->(g) RETURN f.name, g.name") == [("run", "help")]
