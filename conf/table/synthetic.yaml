source: synthetic
# Arguments of sklearn.datasets.make_classification
n_samples: 5000
n_features: 5
n_redundant: 2
weights: [0.7]
class_sep: 0.7
random_state: 15
