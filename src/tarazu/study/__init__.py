"""The study's folder as every stage sees it: its paths and its params."""
