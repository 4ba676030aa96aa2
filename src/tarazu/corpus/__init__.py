"""Users' files, as they really save them, to one table."""
