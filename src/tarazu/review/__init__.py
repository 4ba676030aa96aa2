"""Past runs, read from git, and how they compare."""
