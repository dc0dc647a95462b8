"""What no language knows of: dependencies, the environment, HTTP routes and their clients, and background tasks."""

from codewitness.frameworks import clients, dependencies, environment, reflection, tasks, unsupported

EXTENSIONS = (
    dependencies.EXTENSION,
    environment.EXTENSION,
    tasks.EXTENSION,
    unsupported.EXTENSION,
    clients.EXTENSION,
    reflection.EXTENSION,
)
