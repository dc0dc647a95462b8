"""The HTTP service: REST, webhooks and the audit viewer."""
