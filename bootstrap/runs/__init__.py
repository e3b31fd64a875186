"""The use cases that the command line, the service and Python share."""
