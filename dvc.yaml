# docs/pipeline.md describes each stage. `_stamp.reads` holds the paths that settings choose.
stages:
  config:
    cmd: python src/run.py config
    deps:
      - conf
      - params.yaml
    outs:
      # Uncached, so that DVC's run cache never stands in for this stage.
      - data/config.checked: {cache: false, persist: true}

  # The svm study
  table:
    cmd: python src/run.py table
    deps:
      - data/config.checked
      - ${_stamp.reads.table}
    params: [table]
    outs: [data/interim/table.safetensors]
  split_table:
    cmd: python src/run.py split_table
    deps:
      - data/interim/table.safetensors
    params: [seed, split.validation, split.test, table]
    outs: [data/interim/table_split.safetensors]
  train_svc:
    cmd: python src/run.py train_svc
    deps:
      - data/interim/table.safetensors
      - data/interim/table_split.safetensors
    params: [svc]
    outs: [data/models/svc.safetensors, data/interim/svc_reference.safetensors]
  decision_function:
    cmd: python src/run.py decision_function
    deps:
      - data/interim/table.safetensors
      - data/interim/table_split.safetensors
      - data/models/svc.safetensors
    outs: [data/interim/svc_scores.safetensors]
  fit_platt:
    cmd: python src/run.py fit_platt
    deps:
      - data/interim/table_split.safetensors
      - data/interim/svc_scores.safetensors
    params: [seed, platt]
    outs: [data/models/platt.safetensors]
    plots:
      - reports/svm/predictions.csv: {cache: false, template: confusion, x: predicted, y: label}
  report_svm:
    cmd: python src/run.py report_svm
    deps:
      - data/interim/table_split.safetensors
      - data/interim/svc_scores.safetensors
      - data/interim/svc_reference.safetensors
      - data/models/platt.safetensors
      - reports/svm/predictions.csv
    params: [platt.solver]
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
      - data/config.checked
    params: [corpus.download]
    outs: [data/raw/downloads]
  ingest:
    cmd: python src/run.py ingest
    deps:
      - data/raw/downloads
      - ${corpus.path}
    params: [corpus.path, corpus.text, corpus.label, corpus.label_level, split.duplicate_similarity]
    outs: [data/interim/corpus.parquet, data/interim/labels.safetensors, data/interim/intake.json]
  split_news:
    cmd: python src/run.py split_news
    deps:
      - data/interim/labels.safetensors
      - data/interim/intake.json
    params: [seed, split.validation, split.test]
    outs:
      - data/interim/news_split.safetensors
      - reports/news/audit.json: {cache: false}
  preprocess:
    cmd: python src/run.py preprocess
    deps:
      - data/interim/corpus.parquet
      - ${_stamp.reads.stop_words}
    params: [preprocess]
    outs: [data/interim/features/tokens.safetensors]
  bag_of_words:
    cmd: python src/run.py bag_of_words
    deps:
      - data/interim/features/tokens.safetensors
      - data/interim/news_split.safetensors
    params: [bag_of_words]
    outs:
      - data/interim/features/bag_of_words.safetensors
      - data/interim/features/words.safetensors
      - data/interim/features/plain_words.safetensors
  embed:
    foreach: ${_stamp.reads.encoders}
    do:
      cmd: python src/run.py embed ${item}
      deps:
        - data/interim/corpus.parquet
      params: ["features.${item}"]
      outs: ["data/interim/embeddings/${item}.safetensors"]
  features:
    foreach: ${_stamp.reads.features}
    do:
      cmd: python src/run.py features ${key}
      deps:
        - data/interim/features/tokens.safetensors
        - data/interim/news_split.safetensors
        - ${item}
      params: [seed, "features.${key}"]
      outs: ["data/interim/features/${key}.safetensors"]
  classify:
    foreach: ${_stamp.reads.classifiers}
    do:
      cmd: python src/run.py classify ${key}
      deps:
        - data/interim/news_split.safetensors
        - ${item.features}
        - ${item.code}
      params: [seed, calibration, corpus.path, corpus.text, "classifiers.${key}"]
      outs: ["data/models/news/${key}"]
      plots:
        - reports/news/predictions/${key}.csv: {cache: false, template: confusion, x: predicted, y: label}
  select:
    cmd: python src/run.py select
    deps:
      - data/models/news
      - reports/news/predictions
    params: [_stamp.reads.sweep]
    outs: [data/models/best.tarazu]
    metrics:
      - reports/news/metrics.json: {cache: false}
      - reports/news/classifiers.json: {cache: false}
  check_labels:
    cmd: python src/run.py check_labels
    deps:
      - data/interim/corpus.parquet
      - data/interim/labels.safetensors
      - data/interim/features/tokens.safetensors
    outs: [reports/news/wrong_labels.csv]
  report_news:
    cmd: python src/run.py report_news
    deps:
      - data/models/news
      - reports/news/predictions
      - reports/news/metrics.json
      - reports/news/classifiers.json
    params: [calibration, report.accuracy]
    outs:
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
      - data/interim/corpus.parquet
      - reports/news
      - reports/svm
    params: [report.examples]
    outs: [reports/index.html]
