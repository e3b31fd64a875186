"""What differs between relation and text tasks: targets, the classifier and how it is fitted."""
