# Model-written and model-labelled. It shows the pipeline working, and its scores prove nothing.
path: data/raw/sample.jsonl
text: null
label: newsPath
label_level: 2
known_in_advance: null
date: null
split: null
classes: {}
min_class_size: 1
corrections: null
download: []
