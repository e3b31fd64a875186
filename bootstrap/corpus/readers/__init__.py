"""The built-in readers: each turns a file into numbered rows."""
