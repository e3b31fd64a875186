"""The label model, features, classifiers and calibrators."""
