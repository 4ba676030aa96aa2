"""Composing conf/ into params.yaml, and checking the result."""
