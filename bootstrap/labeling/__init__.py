"""Labeling functions and their application to candidates."""
