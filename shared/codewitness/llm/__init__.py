"""A language model's client and prompts, and the extraction and repair of what it writes."""
