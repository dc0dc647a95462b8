"""The SQL database, which is the only truth: projects, snapshots, jobs, keys and the audit log."""
