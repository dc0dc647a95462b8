"""The graph stores: embedded ArcadeDB, and a Neo4j server."""
