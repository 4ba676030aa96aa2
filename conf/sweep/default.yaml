# @package _global_
# Every file directly in conf/classifiers. Adding a file there adds a classifier.
defaults:
  - /every_classifier
