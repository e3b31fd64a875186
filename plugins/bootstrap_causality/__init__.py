"""Labeling functions for cause and effect."""
