"""The deterministic questions. A question, REST, the CLI and MCP all reach them through this registry."""

from codewitness.analyses.analysis import Analysis, Parameter
from codewitness.analyses.registry import catalog, check_arguments, run, takes

__all__ = ["Analysis", "Parameter", "catalog", "check_arguments", "run", "takes"]
