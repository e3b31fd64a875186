"""The task file's settings, a module for each group of sections."""
