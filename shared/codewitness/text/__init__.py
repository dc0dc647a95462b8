"""Text for people, safe to show anywhere."""
