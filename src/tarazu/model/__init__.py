"""Training any classifier of the sweep, and the model file that holds it."""
