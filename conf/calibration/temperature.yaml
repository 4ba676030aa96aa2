# One scale for all scores.
method: temperature
