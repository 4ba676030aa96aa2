"""How work is run and kept: errors, progress, parallel jobs and stored files."""
