"""Celery tasks and the schedule."""
