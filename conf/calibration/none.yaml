# The softmax of the raw scores.
method: none
