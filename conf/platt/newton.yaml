solver: newton # newton | sgd
# Only sgd reads these.
eta0: 1.0e-4
alpha: 1.0e-4
epochs: 50
