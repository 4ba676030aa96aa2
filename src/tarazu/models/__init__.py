"""The news classifiers and the model file."""
