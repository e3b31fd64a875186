"""Runs, labels and reports in SQLite or PostgreSQL."""
