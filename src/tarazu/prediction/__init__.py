"""Labelling new text: the default model's estimator, and what is said of each article."""
