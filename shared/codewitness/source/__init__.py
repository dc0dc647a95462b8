"""Reads folders and git repositories. Nothing is imported here, so that `urls` stays light for the API."""
