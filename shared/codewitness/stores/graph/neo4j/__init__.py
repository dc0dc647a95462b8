"""The parts of the Neo4j graph store."""
