ngram_range: [1, 4]
min_df: 0.005 # a share of the training rows or, as an integer, a number of them
min_count: 2 # a word seen fewer times becomes the unknown token
count_unknown: false # on a small corpus, n-grams that hold it mislead
field_weights: # how many times each part of an article counts; with 0 no classifier reads it
  title: 2
  rutitr: 1
  subtitle: 1
  body: 1
  tags: 1
