"""New studies, made from this repository's own files."""
