"""Iteration, promotion and stopping."""
