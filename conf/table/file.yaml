source: file
path: data/raw/table.csv
label: null # the two-class column; null finds an obvious one
features: null # a list of columns; null takes all the others
