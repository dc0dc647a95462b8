"""The vector stores: Qdrant Edge in process, and a Qdrant server."""
