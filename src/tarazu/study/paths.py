"""Where the pipeline keeps things, relative to the study's folder. dvc.yaml names the same."""

from pathlib import Path

CONF = Path("conf")
PARAMS = Path("params.yaml")
LOCK = Path("dvc.lock")
CONFIG_CHECKED = Path("data/config.checked")

INTERIM = Path("data/interim")
TABLE = INTERIM / "table.safetensors"
TABLE_SPLIT = INTERIM / "table_split.safetensors"
SVC_SCORES = INTERIM / "svc_scores.safetensors"
DOWNLOADS = Path("data/raw/downloads")
FETCHED = INTERIM / "fetched.txt"
CORPUS = INTERIM / "corpus.parquet"
INTAKE = INTERIM / "intake.json"
NEWS_SPLIT = INTERIM / "news_split.safetensors"
FEATURES = INTERIM / "features"
INSTALLED_VERSION = INTERIM / "installed.txt"

MODELS = Path("data/models")
SVC = MODELS / "svc.safetensors"
PLATT = MODELS / "platt.safetensors"
CLASSIFIERS = MODELS / "news"
WINNER = MODELS / "best.tarazu"

SVM_REPORTS = Path("reports/svm")
SVM_METRICS = SVM_REPORTS / "metrics.json"
SVM_PREDICTIONS = SVM_REPORTS / "predictions.csv"
NEWS_REPORTS = Path("reports/news")
NEWS_METRICS = NEWS_REPORTS / "metrics.json"
LEADERBOARD = NEWS_REPORTS / "classifiers.json"
NEWS_PREDICTIONS = NEWS_REPORTS / "predictions"
AUDIT = NEWS_REPORTS / "audit.json"
DETAILS = NEWS_REPORTS / "details.json"
WRONG_LABELS = NEWS_REPORTS / "wrong_labels.csv"
PAGE = Path("reports/index.html")


def features(name: str) -> Path:
    return FEATURES / f"{name}.safetensors"


def model(classifier: str) -> Path:
    return CLASSIFIERS / classifier / "model.tarazu"


def fit_record(classifier: str) -> Path:
    return CLASSIFIERS / classifier / "fit.json"


def predictions(classifier: str) -> Path:
    return NEWS_PREDICTIONS / f"{classifier}.csv"
