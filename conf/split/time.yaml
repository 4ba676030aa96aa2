# The news study trains on the oldest articles and tests on the newest.
defaults: [default, _self_]

method: time
