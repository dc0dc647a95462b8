"""What any part may need of the machine: a private folder, child processes, a client for a model's server."""
