# The source of every setting. params.yaml is composed from this folder: see docs/configuration.md.
defaults:
  - split: default # default | time | given
  # The svm study
  - table: synthetic # synthetic | file
  - svc: rbf
  - platt: newton # newton | sgd
  # The news study
  - corpus: sample # sample | asriran | sib200 | file
  - preprocess: default # default | original
  - bag_of_words: default # default | original
  - calibration: matrix # matrix | temperature | platt | isotonic | none
  - sweep: default # default | original | large | neural | best
  - selection: default
  - report: default
  - compute: local # local | dask
  - _self_ # last, so that a value set below overrules its group

seed: 0

# Word vectors and encoders. A classifier that needs one adds it here from conf/features.
features: {}

# Your own metrics, each a function of (y, probabilities) in a module under src/. For example:
#   top2: {_target_: mystudy.metrics.top2, higher_is_better: true}
metrics: {}

# tarazu fills these in. `tarazu upgrade` raises the version.
encoders: {}
ensembles: {}
study_version: ${study_version:4}
