"""Repeatable measurements. `docs/benchmarks.md` gives each one's command and latest figures."""
