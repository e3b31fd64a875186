"""Metrics, diagnoses, gates and the report model, as pure functions."""
