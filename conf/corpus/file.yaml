# Your own archive. docs/files.md lists what it may look like.
path: data/raw/corpus.jsonl # a file, or a folder with one folder per class
text: null # a column or a list of columns; null finds the obvious ones
label: null # a column; null finds an obvious one
label_level: null # which level of a breadcrumb is the label, from 1
download: []
