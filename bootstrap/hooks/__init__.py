"""Hook specifications and plugin loading."""
