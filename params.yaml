split:
  method: random
  validation: 0.2
  test: 0.2
  folds: auto
  train_share: 1.0
  duplicate_similarity: 0.5
table:
  source: synthetic
  n_samples: 5000
  n_features: 5
  n_redundant: 2
  weights:
  - 0.7
  class_sep: 0.7
  random_state: 15
  path: data/none
svc:
  kernel: rbf
  C: 100
  gamma: 0.001
platt:
  solver: newton
  eta0: 0.0001
  alpha: 0.0001
  epochs: 50
corpus:
  path: data/raw/sample.jsonl
  text: null
  label: newsPath
  label_level: 2
  known_in_advance: null
  date: null
  split: null
  classes: {}
  min_class_size: 1
  corrections: data/none
  download: []
preprocess:
  normalize: true
  stem: false
  lemmatize: true
  drop_stop_words: true
  drop_ascii: false
  order: stop_words_first
  stop_words_file: data/none
  cleaning: []
bag_of_words:
  ngram_range:
  - 1
  - 4
  min_df: 0.005
  min_count: 2
  count_unknown: false
  field_weights:
    title: 2
    rutitr: 1
    subtitle: 1
    body: 1
    tags: 1
calibration:
  method: matrix
classifiers:
  bernoulli_nb:
    _target_: sklearn.naive_bayes.BernoulliNB
    alpha: 1.0
    _input_: bag_of_words
  complement_nb:
    _target_: sklearn.naive_bayes.ComplementNB
    alpha: 1.0
    _input_: bag_of_words
  gaussian_nb:
    _target_: tarazu.classifiers.gaussian_nb.SparseGaussianNB
    var_smoothing: 1.0e-09
    _input_: bag_of_words
  linear_svc:
    _target_: sklearn.svm.SVC
    _max_rows_: 20000
    kernel: linear
    C: 1.0
    _input_: bag_of_words
  logistic_newton:
    _target_: sklearn.linear_model.LogisticRegression
    _max_rows_: 20000
    solver: newton-cg
    alpha: 1.0
    _input_: bag_of_words
  logistic_saga:
    _target_: sklearn.linear_model.LogisticRegression
    _tfidf_: true
    _max_rows_: 20000
    solver: saga
    alpha: 0.1
    tol: 0.001
    max_iter: 300
    _input_: bag_of_words
  multinomial_nb:
    _target_: sklearn.naive_bayes.MultinomialNB
    alpha: 1.0
    _input_: bag_of_words
  own_logistic:
    _target_: tarazu.classifiers.logistic.OneVsRestLogistic
    _max_rows_: 20000
    l2: 0.1
    max_iter: 100
    _input_: bag_of_words
  own_nb:
    _target_: tarazu.classifiers.naive_bayes.NaiveBayes
    _input_: words
    smoothing: 0.1
  stack:
    _target_: tarazu.stack.classifier.Stack
    _input_: tokens
    regularization: 1.0
  tfidf_svm:
    _target_: sklearn.svm.LinearSVC
    _input_: plain_words
    _tfidf_: true
    C: 1.0
selection:
  metric: log_loss
  incumbent: stack
report:
  accuracy: 0.95
  examples: 15
  print: []
compute:
  backend: local
seed: 0
features: {}
metrics: {}
encoders: {}
ensembles: {}
study_version: 4
