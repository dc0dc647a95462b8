"""gRPC, queues and events."""
