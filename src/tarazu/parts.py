"""The parts that a stored file may hold, and how earlier formats spelt them.

A file names only kinds of part, and this table ties each kind to a class. Loading therefore imports
no name that it read, and what it accepts does not depend on what has been imported.
"""

# Kinds and their field names are the format. Changing one needs a new version. A new field's
# default must be what files without it did.
FORMAT_VERSION = 4

# Each kind's dataclass, under `tarazu`.
CLASSES = {
    "track_record": "calibration.assurance.TrackRecord",
    "calibrator": "calibration.calibrators.Calibrator",
    "platt": "calibration.platt.Platt",
    "temperature_scaling": "calibration.scalings.TemperatureScaling",
    "matrix_scaling": "calibration.scalings.MatrixScaling",
    "platt_scaling": "calibration.scalings.PlattScaling",
    "isotonic_scaling": "calibration.scalings.IsotonicScaling",
    "pool": "calibration.pool.Pool",
    "linear": "classifiers.heads.Linear",
    "presence": "classifiers.heads.Presence",
    "quadratic": "classifiers.heads.Quadratic",
    "missing_classes": "classifiers.heads.MissingClasses",
    "cleaning": "text.cleaning.Cleaning",
    "replace": "text.cleaning.Replace",
    "own_step": "text.cleaning.OwnStep",
    "margins": "classifiers.heads.Margins",
    "tfidf": "classifiers.heads.Tfidf",
    "fingerprints": "corpus.fingerprints.Fingerprints",
    "label_scheme": "corpus.scheme.LabelScheme",
    "labels": "corpus.split.Labels",
    "split": "corpus.split.Split",
    "column": "corpus.table.Column",
    "table": "corpus.table.Table",
    "familiarity": "model.familiarity.Familiarity",
    "featurizer": "model.featurizer.Featurizer",
    "features": "model.featurizer.Features",
    "model": "model.model.Model",
    "packed_counts": "model.packed_counts.PackedCounts",
    "member": "model.pooled.Member",
    "pooled_featurizer": "model.pooled.PooledFeaturizer",
    "embeddings": "neural.encoder.Embeddings",
    "sentence_encoder": "neural.encoder.SentenceEncoder",
    "checkpoint": "neural.encoder_files.Checkpoint",
    "count_input": "neural.network_head.CountInput",
    "sequence_input": "neural.network_head.SequenceInput",
    "network_head": "neural.network_head.NetworkHead",
    "opening_reader": "neural.openings.OpeningReader",
    "openings": "neural.openings.TransformerInput",
    "transformer_head": "neural.transformer_head.TransformerHead",
    "pooled_head": "neural.pooling.PooledHead",
    "subwords": "neural.word_vectors.Subwords",
    "word_sequences": "neural.word_vectors.WordSequences",
    "word_vectors": "neural.word_vectors.WordVectors",
    "stack_bayes": "stack.bayes.Bayes",
    "stack_blend": "stack.blend.Blend",
    "stack_vocabulary": "stack.features.Vocabulary",
    "stack": "stack.head.StackHead",
    "stack_cascade": "stack.head.Cascade",
    "stack_neighbours": "stack.neighbours.Neighbours",
    "stack_word_view": "stack.views.WordView",
    "stack_pair_view": "stack.views.PairView",
    "stack_embedding_view": "stack.embeddings.EmbeddingView",
    "kernel_machine": "svm.decision.KernelMachine",
    "table_model": "svm.model.TableModel",
    "table_preprocessor": "svm.preprocessing.Preprocessor",
    "coupling": "svm.probabilities.Coupling",
    "trained_svc": "svm.training.TrainedSvc",
    "documents": "text.documents.Documents",
    "lexicon": "text.lexicon.Lexicon",
    "word_memo": "text.memo.Memo",
    "ngram_counter": "text.ngrams.NgramCounter",
    "tokenizer": "text.tokenizer.Tokenizer",
    "word_table": "text.word_table.WordTable",
}

# For each kind, the fields that format 1 had under another name.
RENAMED_FIELDS: dict[str, dict[str, str]] = {
    "matrix_scaling": {"typical_lead": "median_margin", "least_probability": "min_probability"},
    "stack_neighbours": {"voters": "points", "votes": "one_hot"},
    "stack_vocabulary": {
        "rarity": "idf",
        "unknown_rarity": "unknown_idf",
        "typical_square": "mean_squared_norm",
    },
}

# For each kind, the fields that earlier formats had and that only saved time.
DROPPED_FIELDS = {"tokenizer": ("chunk_memo", "word_memo"), "word_table": ("buckets",)}
