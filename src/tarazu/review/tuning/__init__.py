"""`tarazu tune`: a search of one model's settings, which ends as a DVC experiment."""
