"""What .NET's container constructs, and where MediatR takes a message."""
