method: random # within each class
# Shares of the rows. In the news study, the validation share rotates through all but the test rows.
validation: 0.2
test: 0.2
folds: auto # rotate until 5,000 rows are validated, or this many times; 1 is a single split
train_share: 1.0 # learn from this much of the training rows, for a learning curve
# Articles that have this share of their word pairs in common stay on one side.
duplicate_similarity: 0.5
