"""What no language knows of: dependencies, the environment, tables, HTTP routes and their clients, and tasks."""

from codewitness.frameworks import clients, dependencies, environment, reflection, tables, tasks, unsupported

EXTENSIONS = (
    dependencies.EXTENSION,
    environment.EXTENSION,
    tasks.EXTENSION,
    tables.EXTENSION,
    unsupported.EXTENSION,
    clients.EXTENSION,
    reflection.EXTENSION,
)
