"""Metrics, per-row predictions and paired statistics."""
