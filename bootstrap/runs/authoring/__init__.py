"""Use cases for the authors of labeling functions."""
