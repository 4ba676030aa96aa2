# @package classifiers.ensemble
# A pool of the sweep's other classifiers: see docs/neural.md.
_target_: tarazu.model.ensemble.Ensemble
_input_: members
min_gain: 0.005 # a member is dropped if it lowers the log loss by less than this share
