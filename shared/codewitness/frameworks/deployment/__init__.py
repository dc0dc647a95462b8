"""Services and their addresses, from the files that say how a system is deployed."""
