# One sigmoid per class.
method: platt
