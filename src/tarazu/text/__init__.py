"""Persian text to words, tokens and counts."""
