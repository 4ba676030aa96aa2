# Structured matrix scaling: a temperature, then a small correction per class and per pair.
method: matrix
