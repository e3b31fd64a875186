"""The HTTP service: parse, call a use case, show the result."""
