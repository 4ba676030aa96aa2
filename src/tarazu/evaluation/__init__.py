"""Metrics, curves and per-row predictions."""
