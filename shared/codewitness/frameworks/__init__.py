"""What no language knows of: dependencies, the environment, tables, HTTP routes and their clients, and tasks."""

from codewitness.frameworks import (
    dependencies,
    entry_points,
    environment,
    ports,
    reflection,
    tables,
    tasks,
    unsupported,
    wiring,
)
from codewitness.frameworks.outside import symbols

EXTENSIONS = (
    dependencies.EXTENSION,
    environment.EXTENSION,
    tasks.EXTENSION,
    wiring.EXTENSION,
    entry_points.EXTENSION,
    unsupported.EXTENSION,
    ports.EXTENSION,
    # It needs the services, which come with the ports.
    tables.EXTENSION,
    reflection.EXTENSION,
    symbols.EXTENSION,
)
