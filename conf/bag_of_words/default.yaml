ngram_range: [1, 4]
min_df: 0.005 # a share of the training rows or, as an integer, a number of them
min_count: 2 # a word seen fewer times becomes the unknown token
field_weights: # how many times each part of an article counts
  title: 2
  rutitr: 1
  subtitle: 1
  body: 1
  tags: 1
