"""`tarazu evaluate`: a saved model, scored on a labelled file."""
