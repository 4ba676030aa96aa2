"""Intervals and paired tests: whether a figure moved by more than chance."""
