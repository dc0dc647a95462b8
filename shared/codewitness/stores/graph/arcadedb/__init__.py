"""The parts of the embedded graph store."""
