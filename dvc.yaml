# docs/pipeline.md describes each stage. `config` writes data/interim/code/STAGE, a hash of the code
# and the libraries that the stage imports, so a stage reruns when those change and for no others.
stages:
  config:
    cmd: python src/run.py config
    deps: [conf, params.yaml, src, requirements.lock, requirements-extras.lock]
    outs:
      - data/interim/conf.sha256
      - data/interim/code: {persist: true} # which also keeps the run cache from skipping this stage
      - reports/libraries.json: {cache: false, persist: true}

  # The svm study
  table:
    cmd: python src/run.py table
    deps:
      - data/interim/code/table
      - ${table.path}
    params: [table]
    outs: [data/interim/table.safetensors]
  split_table:
    cmd: python src/run.py split_table
    deps:
      - data/interim/code/split_table
      - data/interim/table.safetensors
    params: [seed, split.validation, split.test]
    outs: [data/interim/table_split.safetensors]
  train_svc:
    cmd: python src/run.py train_svc
    deps:
      - data/interim/code/train_svc
      - data/interim/table.safetensors
      - data/interim/table_split.safetensors
    params: [seed, svc]
    outs: [data/models/svc.safetensors, data/interim/svc_reference.safetensors]
  decision_function:
    cmd: python src/run.py decision_function
    deps:
      - data/interim/code/decision_function
      - data/interim/table.safetensors
      - data/interim/table_split.safetensors
      - data/models/svc.safetensors
    outs: [data/interim/svc_scores.safetensors]
  fit_platt:
    cmd: python src/run.py fit_platt
    deps:
      - data/interim/code/fit_platt
      - data/interim/table_split.safetensors
      - data/interim/svc_scores.safetensors
      - data/models/svc.safetensors
    params: [seed, platt]
    outs: [data/models/svm.tarazu, data/interim/svm_uncut.safetensors]
    plots:
      - reports/svm/predictions.csv: {cache: false, template: confusion, x: predicted, y: label}
  report_svm:
    cmd: python src/run.py report_svm
    deps:
      - data/interim/code/report_svm
      - data/interim/svc_scores.safetensors
      - data/interim/svc_reference.safetensors
      - data/interim/svm_uncut.safetensors
      - data/models/svm.tarazu
      - reports/svm/predictions.csv
    params: [platt.solver, metrics, report.print]
    outs: [reports/print/svm]
    metrics:
      - reports/svm/metrics.json: {cache: false}
    plots:
      - reports/svm/loss.csv: {cache: false, x: step, y: loss}
      - reports/svm/reliability.csv: {cache: false, x: claimed, y: observed}
      - reports/svm/roc.csv: {cache: false, template: simple, x: false_positive_rate, y: true_positive_rate}
      - reports/svm/loss.png: {cache: false}
      - reports/svm/sigmoid.png: {cache: false}
      - reports/svm/reliability.png: {cache: false}
      - reports/svm/roc.png: {cache: false}

  # The news study
  fetch:
    cmd: python src/run.py fetch
    deps:
      - data/interim/code/fetch
    params: [corpus.download]
    outs:
      # No run cache: after a hit, DVC asks for the last commit's downloads, which a clone lacks.
      - data/raw/downloads: {persist: true}
  ingest:
    cmd: python src/run.py ingest
    deps:
      - data/interim/code/ingest
      - data/raw/downloads
      - ${corpus.path}
      - ${corpus.corrections}
    params: [corpus, split.method, split.duplicate_similarity]
    outs: [data/interim/corpus.parquet, data/interim/labels.safetensors, data/interim/intake.json]
  split_news:
    cmd: python src/run.py split_news
    deps: [data/interim/code/split_news, data/interim/labels.safetensors, data/interim/intake.json]
    params: [seed, split]
    outs:
      - data/interim/news_split.safetensors
      - reports/news/audit_rows.json
      - reports/news/audit.json: {cache: false}
      - reports/news/corrected_labels.csv: {cache: false}
  preprocess:
    cmd: python src/run.py preprocess
    deps:
      - data/interim/code/preprocess
      - data/interim/corpus.parquet
      - ${preprocess.stop_words_file}
    params: [preprocess, bag_of_words.field_weights]
    outs: [data/interim/features/tokens.safetensors, data/interim/features/fields.safetensors]
  bag_of_words:
    cmd: python src/run.py bag_of_words
    deps:
      - data/interim/code/bag_of_words
      - data/interim/features/tokens.safetensors
      - data/interim/features/fields.safetensors
      - data/interim/news_split.safetensors
    params: [bag_of_words]
    outs:
      - data/interim/features/bag_of_words.safetensors
      - data/interim/features/words.safetensors
      - data/interim/features/plain_words.safetensors
  embed:
    foreach: ${encoders}
    do:
      cmd: python src/run.py embed ${key}
      deps: ["data/interim/code/embed@${key}", data/interim/corpus.parquet, "${item.folder}"]
      params: ["features.${key}", preprocess.cleaning, bag_of_words.field_weights]
      outs: ["data/interim/embeddings/${key}.safetensors"]
  features:
    foreach: ${features}
    do:
      cmd: python src/run.py features ${key}
      deps:
        - data/interim/code/features@${key}
        - data/interim/features/tokens.safetensors
        - data/interim/news_split.safetensors
        - ${item.source}
        - ${item._embeddings_}
      params: [seed, "features.${key}"]
      outs: ["data/interim/features/${key}.safetensors"]
  classify:
    foreach: ${classifiers}
    do:
      cmd: python src/run.py classify ${key}
      deps:
        - data/interim/code/classify@${key}
        - data/interim/features/${item._input_}.safetensors
        - data/interim/news_split.safetensors
      params: [seed, calibration.method, corpus.path, corpus.text, "classifiers.${key}"]
      outs: ["data/models/news/${key}", "data/interim/scores/${key}.safetensors"]
      plots:
        - reports/news/predictions/${key}.csv: {cache: false, template: confusion, x: predicted, y: label}
  pool:
    foreach: ${ensembles}
    do:
      cmd: python src/run.py pool ${key}
      deps: ["data/interim/code/pool@${key}", data/interim/scores, data/interim/news_split.safetensors]
      params: [seed, calibration.method, corpus.path, corpus.text, classifiers, "ensembles.${key}"]
      outs: ["data/models/news/${key}"]
      plots:
        - reports/news/predictions/${key}.csv: {cache: false, template: confusion, x: predicted, y: label}
  leaderboard:
    cmd: python src/run.py leaderboard
    deps:
      - data/interim/code/leaderboard
      - data/interim/news_split.safetensors
      - data/interim/scores
      - data/models/news
      - reports/news/predictions
    params: [classifiers, ensembles, features, metrics, selection]
    outs: [data/interim/winner, data/interim/choice.json]
    metrics:
      - reports/news/classifiers.json: {cache: false}
  select:
    cmd: python src/run.py select
    deps:
      - data/interim/code/select
      - data/interim/winner
      - data/interim/features
      - data/interim/news_split.safetensors
    params: [seed, calibration.method, corpus.path, corpus.text, bag_of_words, features, metrics]
    outs: [data/models/best.tarazu, data/interim/forward.json]
    metrics:
      - reports/news/metrics.json: {cache: false}
  check_labels:
    cmd: python src/run.py check_labels
    deps:
      - data/interim/code/check_labels
      - data/interim/corpus.parquet
      - data/interim/features/tokens.safetensors
      - data/interim/news_split.safetensors
      - reports/news/audit_rows.json
    params: [seed]
    outs:
      - reports/news/wrong_labels.csv
      - reports/news/label_check.json: {cache: false}
  report_news:
    cmd: python src/run.py report_news
    deps:
      - data/interim/code/report_news
      - data/interim/choice.json
      - data/interim/forward.json
      - data/models/best.tarazu
      - data/models/news
      - reports/news/predictions
    params: [calibration.method, metrics, selection.metric, report.accuracy, report.print]
    outs:
      - reports/print/news
      - reports/news/details.json: {cache: false}
      - reports/news/per_class.csv: {cache: false}
    plots:
      - reports/news/loss_curves.csv: {cache: false, template: reports/loss_curves.vega.json, x: epoch, y: loss}
      - reports/news/sweep.png: {cache: false}
      - reports/news/confusion.png: {cache: false}
      - reports/news/reliability.png: {cache: false}
      - reports/news/labelling.png: {cache: false}

  report_page:
    cmd: python src/run.py report_page
    deps:
      - data/interim/code/report_page
      - data/interim/corpus.parquet
      - data/interim/table.safetensors
      - reports/news
      - reports/svm
    params: [seed, split, corpus, preprocess, bag_of_words, features, classifiers, ensembles, calibration, metrics, selection, report, table, svc, platt]
    outs: [reports/index.html]
