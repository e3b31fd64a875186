"""The two review queues: Improve gathers training gold, and Audit a holdout."""
