# docs/pipeline.md describes each stage. `_stamp.reads` holds the paths that settings choose.
stages:
  config:
    cmd: python src/run.py config
    deps:
      - conf
      - params.yaml
      - src/tarazu/stages/config.py
      - src/tarazu/config
      - src/tarazu/runtime
      - src/tarazu/study
    outs:
      # Uncached, so that DVC's run cache never stands in for this stage.
      - data/config.checked: {cache: false, persist: true}

  # The svm study
  table:
    cmd: python src/run.py table
    deps:
      - data/config.checked
      - ${_stamp.reads.table}
      - src/tarazu/stages/table.py
      - src/tarazu/corpus
      - src/tarazu/rows
      - src/tarazu/text
      - src/tarazu/runtime
      - src/tarazu/study
    params: [table]
    outs: [data/interim/table.safetensors]
  split_table:
    cmd: python src/run.py split_table
    deps:
      - data/interim/table.safetensors
      - src/tarazu/stages/split_table.py
      - src/tarazu/rows
      - src/tarazu/runtime
      - src/tarazu/study
    params: [seed, split.validation, split.test, table]
    outs: [data/interim/table_split.safetensors]
  train_svc:
    cmd: python src/run.py train_svc
    deps:
      - data/interim/table.safetensors
      - data/interim/table_split.safetensors
      - src/tarazu/stages/train_svc.py
      - src/tarazu/rows
      - src/tarazu/svm
      - src/tarazu/runtime
      - src/tarazu/study
    params: [svc]
    outs: [data/models/svc.safetensors, data/interim/svc_reference.safetensors]
  decision_function:
    cmd: python src/run.py decision_function
    deps:
      - data/interim/table.safetensors
      - data/interim/table_split.safetensors
      - data/models/svc.safetensors
      - src/tarazu/stages/decision_function.py
      - src/tarazu/rows
      - src/tarazu/svm
      - src/tarazu/runtime
      - src/tarazu/study
    outs: [data/interim/svc_scores.safetensors]
  fit_platt:
    cmd: python src/run.py fit_platt
    deps:
      - data/interim/table_split.safetensors
      - data/interim/svc_scores.safetensors
      - src/tarazu/stages/fit_platt.py
      - src/tarazu/calibration
      - src/tarazu/evaluation
      - src/tarazu/rows
      - src/tarazu/runtime
      - src/tarazu/study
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
      - src/tarazu/stages/report_svm.py
      - src/tarazu/calibration/newton.py
      - src/tarazu/calibration/platt.py
      - src/tarazu/evaluation
      - src/tarazu/report/drawing.py
      - src/tarazu/report/svm_figures.py
      - src/tarazu/rows
      - src/tarazu/runtime
      - src/tarazu/study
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
      - src/tarazu/stages/fetch.py
      - src/tarazu/corpus/download.py
      - src/tarazu/runtime
      - src/tarazu/study
    params: [corpus.download]
    outs: [data/raw/downloads]
  ingest:
    cmd: python src/run.py ingest
    deps:
      - data/raw/downloads
      - ${corpus.path}
      - src/tarazu/stages/ingest.py
      - src/tarazu/corpus
      - src/tarazu/rows
      - src/tarazu/text
      - src/tarazu/runtime
      - src/tarazu/study
    params: [corpus.path, corpus.text, corpus.label, corpus.label_level, split.duplicate_similarity]
    outs: [data/interim/corpus.parquet, data/interim/labels.safetensors, data/interim/intake.json]
  split_news:
    cmd: python src/run.py split_news
    deps:
      - data/interim/labels.safetensors
      - data/interim/intake.json
      - src/tarazu/stages/split_news.py
      - src/tarazu/rows
      - src/tarazu/runtime
      - src/tarazu/study
    params: [seed, split.validation, split.test]
    outs:
      - data/interim/news_split.safetensors
      - reports/news/audit.json: {cache: false}
  preprocess:
    cmd: python src/run.py preprocess
    deps:
      - data/interim/corpus.parquet
      - ${_stamp.reads.stop_words}
      - src/tarazu/stages/preprocess.py
      - src/tarazu/corpus/decoding.py
      - src/tarazu/corpus/records.py
      - src/tarazu/corpus/word_list.py
      - src/tarazu/models/featurizer.py
      - src/tarazu/text
      - src/tarazu/runtime
      - src/tarazu/study
    params: [preprocess]
    outs: [data/interim/features/tokens.safetensors]
  bag_of_words:
    cmd: python src/run.py bag_of_words
    deps:
      - data/interim/features/tokens.safetensors
      - data/interim/news_split.safetensors
      - src/tarazu/stages/bag_of_words.py
      - src/tarazu/models/featurizer.py
      - src/tarazu/rows
      - src/tarazu/text
      - src/tarazu/runtime
      - src/tarazu/study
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
        - src/tarazu/stages/embed.py
        - src/tarazu/neural/encoder.py
        - src/tarazu/neural/encoder_files.py
        - src/tarazu/neural/settings.py
        - src/tarazu/text
        - src/tarazu/runtime
        - src/tarazu/study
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
        - src/tarazu/stages/features.py
        - src/tarazu/models/featurizer.py
        - src/tarazu/neural
        - src/tarazu/rows
        - src/tarazu/text
        - src/tarazu/runtime
        - src/tarazu/study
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
        - src/tarazu/stages/classify.py
        - src/tarazu/calibration
        - src/tarazu/evaluation
        - src/tarazu/models
        - src/tarazu/rows
        - src/tarazu/text
        - src/tarazu/runtime
        - src/tarazu/study
      params: [seed, calibration, corpus.path, corpus.text, "classifiers.${key}"]
      outs: ["data/models/news/${key}"]
      plots:
        - reports/news/predictions/${key}.csv: {cache: false, template: confusion, x: predicted, y: label}
  select:
    cmd: python src/run.py select
    deps:
      - data/models/news
      - reports/news/predictions
      - src/tarazu/stages/select.py
      - src/tarazu/evaluation
      - src/tarazu/runtime
      - src/tarazu/study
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
      - src/tarazu/stages/check_labels.py
      - src/tarazu/calibration
      - src/tarazu/models/featurizer.py
      - src/tarazu/report/headlines.py
      - src/tarazu/rows
      - src/tarazu/stack
      - src/tarazu/text
      - src/tarazu/runtime
      - src/tarazu/study
    outs: [reports/news/wrong_labels.csv]
  report_news:
    cmd: python src/run.py report_news
    deps:
      - data/models/news
      - reports/news/predictions
      - reports/news/metrics.json
      - reports/news/classifiers.json
      - src/tarazu/stages/report_news.py
      - src/tarazu/calibration/assurance.py
      - src/tarazu/comparison
      - src/tarazu/evaluation
      - src/tarazu/report/drawing.py
      - src/tarazu/report/news_figures.py
      - src/tarazu/runtime
      - src/tarazu/study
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
      - src/tarazu/stages/report_page.py
      - src/tarazu/evaluation
      - src/tarazu/report/headlines.py
      - src/tarazu/report/page.py
      - src/tarazu/report/templates
      - src/tarazu/text
      - src/tarazu/runtime
      - src/tarazu/study
    params: [report.examples]
    outs: [reports/index.html]
