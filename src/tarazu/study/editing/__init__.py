"""Changing a study's own files, and keeping what its owner wrote in them."""
