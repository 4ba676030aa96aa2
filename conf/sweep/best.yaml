# @package _global_
# The most accurate models, and their ensemble. Needs `make extras`.
defaults:
  - /classifiers/stack
  - /classifiers/neural:
      - stack_encoder
      - transformer
  - /classifiers/meta/ensemble
