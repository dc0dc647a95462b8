from tests.cypher.conftest import embedded, engine, neo4j

__all__ = ["embedded", "engine", "neo4j"]
