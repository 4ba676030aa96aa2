source: file
path: data/raw/table.csv
label: null # the class column; null finds an obvious one
features: null # a list of columns; null takes all the others but ids and free text
decimal: null # "." or ","; needed only where no cell shows what 1.200 means
svc_default: search # for C and gamma, unless conf/svc or -S gives them
