# Your own archive. docs/files.md lists what it may look like.
path: data/raw/corpus.jsonl # a file, or a folder with one folder per class
text: null # a column or a list of columns; null finds the obvious ones
label: null # a column; null finds an obvious one
label_level: null # which level of a breadcrumb is the label, from 1
known_in_advance: null # columns that give the label away, but that new articles will have too
date: null # a column; null finds an obvious one
split: null # for split=given: a column; null finds an obvious one, or goes by file names
classes: {} # old name: new name, or null to drop the class
min_class_size: 1 # smaller classes are dropped
corrections: null # a file of ids and labels: see docs/labels.md
download: []
