"""What no language knows of: dependencies, the environment, HTTP routes and their clients, and background tasks."""

from codewitness.frameworks import dependencies, environment, tasks, web

EXTENSIONS = (dependencies.EXTENSION, environment.EXTENSION, tasks.EXTENSION, web.EXTENSION)
