"""Snorkel's labeling functions and label model."""
