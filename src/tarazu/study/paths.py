"""Where the pipeline keeps things, relative to the study's folder. dvc.yaml names the same."""

from pathlib import Path

from tarazu.errors import InputError

CONF = Path("conf")
PARAMS = Path("params.yaml")
LOCK = Path("dvc.lock")
PIPELINE = Path("dvc.yaml")
SOURCE = Path("src")
REQUIREMENTS = (Path("requirements.lock"), Path("requirements-extras.lock"))
NO_FILE = Path("data/none")
PARAMS_NOTES = Path(".dvc/tmp/tarazu.json")

INTERIM = Path("data/interim")
CODE = INTERIM / "code"
COMPOSED = INTERIM / "conf.sha256"
TABLE = INTERIM / "table.safetensors"
TABLE_SPLIT = INTERIM / "table_split.safetensors"
SVC_REFERENCE = INTERIM / "svc_reference.safetensors"
SVC_SCORES = INTERIM / "svc_scores.safetensors"
DOWNLOADS = Path("data/raw/downloads")
FETCHED = DOWNLOADS / "SHA256SUMS"
CORPUS = INTERIM / "corpus.parquet"
LABELS = INTERIM / "labels.safetensors"
INTAKE = INTERIM / "intake.json"
NEWS_SPLIT = INTERIM / "news_split.safetensors"
FEATURES = INTERIM / "features"
SCORES = INTERIM / "scores"
CHOICE = INTERIM / "choice.json"
WINNER_FACTS = INTERIM / "winner/facts.json"
WINNER_MEMBER = INTERIM / "winner/member.tarazu"
WINNER_PREDICTIONS = INTERIM / "winner/predictions.csv"
WINNER_SCORES = INTERIM / "winner/scores.safetensors"
FORWARD = INTERIM / "forward.json"
INSTALLED_VERSION = INTERIM / "installed.txt"

MODELS = Path("data/models")
SVC = MODELS / "svc.safetensors"
SVM_MODEL = MODELS / "svm.tarazu"
CLASSIFIERS = MODELS / "news"
WINNER = MODELS / "best.tarazu"

LIBRARIES = Path("reports/libraries.json")
SVM_REPORTS = Path("reports/svm")
SVM_METRICS = SVM_REPORTS / "metrics.json"
SVM_PREDICTIONS = SVM_REPORTS / "predictions.csv"
NEWS_REPORTS = Path("reports/news")
NEWS_METRICS = NEWS_REPORTS / "metrics.json"
LEADERBOARD = NEWS_REPORTS / "classifiers.json"
NEWS_PREDICTIONS = NEWS_REPORTS / "predictions"
AUDIT = NEWS_REPORTS / "audit.json"
AUDIT_ROWS = NEWS_REPORTS / "audit_rows.json"
DETAILS = NEWS_REPORTS / "details.json"
PER_CLASS = NEWS_REPORTS / "per_class.csv"
LOSS_CURVES = NEWS_REPORTS / "loss_curves.csv"
WRONG_LABELS = NEWS_REPORTS / "wrong_labels.csv"
LABEL_CHECK = NEWS_REPORTS / "label_check.json"
CORRECTED_LABELS = NEWS_REPORTS / "corrected_labels.csv"
FOR_PRINT = Path("reports/print")
PAGE = Path("reports/index.html")


def features(name: str) -> Path:
    """A classifier's input, for every article."""
    return FEATURES / f"{name}.safetensors"


def embeddings(name: str) -> Path:
    """An encoder, with every article's embedding."""
    return INTERIM / "embeddings" / f"{name}.safetensors"


def model(classifier: str) -> Path:
    """A member of the sweep, as the test rows scored it."""
    return CLASSIFIERS / classifier / "model.tarazu"


def scores(classifier: str) -> Path:
    """A member's scores at full precision, for ensembles and for the winner's calibration."""
    return SCORES / f"{classifier}.safetensors"


def fit_record(classifier: str) -> Path:
    """What the reports say of a member's fit."""
    return CLASSIFIERS / classifier / "fit.json"


def predictions(classifier: str) -> Path:
    """A member's probabilities for the held-out rows."""
    return NEWS_PREDICTIONS / f"{classifier}.csv"


def uncut(predictions: Path) -> Path:
    """Where the probabilities are that a predictions file had no room for."""
    if predictions == SVM_PREDICTIONS:
        return INTERIM / "svm_uncut.safetensors"
    return CLASSIFIERS / predictions.stem / "uncut.safetensors"


def corpus_name(path: str) -> str:
    """What reports and models call a corpus. It gives away nothing of the machine's folders."""
    place = Path(path)
    return place.parts[len(DOWNLOADS.parts)] if DOWNLOADS in place.parents else place.name


def study_root() -> Path:
    """The nearest folder, from the current one up, that holds dvc.yaml."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "dvc.yaml").is_file():
            return folder
    raise InputError("This folder is not inside a study. Go to one, or make one: tarazu init DIR")
