# Shares of each class that are held out. The rest trains.
validation: 0.2
test: 0.2
# Articles that have this share of their word pairs in common stay on one side.
duplicate_similarity: 0.5
