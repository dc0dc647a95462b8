"""From a name, as a user wrote it, to the symbols that it may mean."""
