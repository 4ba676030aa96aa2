"""Class scores to probabilities that can be trusted."""
