from tests.llm.server import model_server

__all__ = ["model_server"]
