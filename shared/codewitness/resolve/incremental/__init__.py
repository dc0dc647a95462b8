"""Links again only what a change can affect."""
