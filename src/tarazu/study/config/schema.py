"""Every setting and the values that it may take."""

import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tarazu.errors import InputError
from tarazu.study import paths
from tarazu.study.params import Params

Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(gt=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Text = Annotated[str, Field(min_length=1)]
# A name becomes part of a stage's command and of file names.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]


class Group(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


class Split(Group):
    method: Literal["random", "time", "given"]
    folds: Annotated[int, Field(ge=1, le=100)] | Literal["auto"]
    train_share: Annotated[float, Field(gt=0, le=1)]
    validation: Share
    test: Share
    duplicate_similarity: Annotated[float, Field(ge=0.4, le=1)]

    @model_validator(mode="after")
    def leaves_training_rows(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("split.validation and split.test leave no rows to train on")
        return self


class SyntheticTable(Group):
    source: Literal["synthetic"]
    path: None = None
    n_samples: Annotated[int, Field(ge=20)]
    n_features: Count
    n_redundant: Annotated[int, Field(ge=0)]
    weights: Annotated[list[Share], Field(min_length=1, max_length=1)]
    class_sep: NotNegative
    random_state: Seed

    @model_validator(mode="after")
    def has_informative_features(self) -> Self:
        if self.n_features < self.n_redundant + 2:
            raise ValueError("table.n_features must be at least table.n_redundant + 2")
        return self


class FileTable(Group):
    source: Literal["file"]
    path: Text
    label: Text | None
    features: Text | list[Text] | None
    decimal: Literal[".", ","] | None = None
    svc_default: Literal["search"] | None = None


class Svc(Group):
    kernel: Literal["rbf", "linear", "poly", "sigmoid"]
    C: Positive | Literal["search"]
    gamma: Positive | Literal["search", "scale", "auto"]
    degree: Count = 3
    coef0: float = 0
    tol: Positive = 1e-3
    class_weight: Literal["balanced"] | None = None


class Platt(Group):
    solver: Literal["newton", "sgd"]
    eta0: Positive
    alpha: NotNegative
    epochs: Count


class Download(Group):
    file: Annotated[str, Field(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")]
    url: Text
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Corpus(Group):
    path: Text
    text: Text | list[Text] | None
    label: Text | None
    label_level: Count | Annotated[int, Field(le=-1)] | None
    known_in_advance: Text | list[Text] | None = None
    date: Text | Literal[False] | None = None
    split: Text | None = None
    classes: dict[str | int, str | int | None] | None = None
    min_class_size: Count = 1
    corrections: Text | None = None
    download: list[Download]


class Preprocess(Group):
    normalize: bool
    stem: bool
    lemmatize: bool
    drop_stop_words: bool
    drop_ascii: bool
    order: Literal["stop_words_first", "original"]
    stop_words_file: Text | None
    cleaning: list["Target"] = []


class FieldWeights(Group):
    title: NotNegative
    rutitr: NotNegative
    subtitle: NotNegative
    body: NotNegative
    tags: NotNegative

    @model_validator(mode="after")
    def keeps_a_field(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("at least one weight must be above 0")
        return self


class BagOfWords(Group):
    ngram_range: Annotated[list[Count], Field(min_length=2, max_length=2)]
    min_df: Count | Annotated[float, Field(ge=0, le=1)]
    min_count: Count
    count_unknown: bool = False
    field_weights: FieldWeights

    @model_validator(mode="after")
    def has_rising_range(self) -> Self:
        if self.ngram_range[0] > self.ngram_range[1]:
            raise ValueError("bag_of_words.ngram_range must be [shortest, longest]")
        return self


class Calibration(Group):
    method: Literal["none", "platt", "isotonic", "temperature", "matrix"]


class Target(Group):
    """Its other keys are the target's own arguments, which building it checks."""

    model_config = ConfigDict(extra="allow")
    target: Text = Field(alias="_target_")


class Classifier(Target):
    input: Text = Field("", alias="_input_")
    tfidf: bool = Field(False, alias="_tfidf_")
    max_rows: Count | None = Field(None, alias="_max_rows_")


class Features(Target):
    source: Text


class OwnMetric(Target):
    higher_is_better: bool


class Selection(Group):
    metric: Text
    incumbent: Text | None


class Report(Group):
    print: list[Literal["pdf", "svg"]]
    accuracy: Share
    examples: Annotated[int, Field(ge=0)]


class LocalCompute(Group):
    backend: Literal["local"]


class DaskCompute(Group):
    backend: Literal["dask"]
    address: Text


class Settings(Group):
    """Any other top-level key is a group of the study's own."""

    model_config = ConfigDict(extra="allow")
    seed: Seed
    split: Split
    table: Annotated[SyntheticTable | FileTable, Field(discriminator="source")]
    svc: Svc
    platt: Platt
    corpus: Corpus
    preprocess: Preprocess
    bag_of_words: BagOfWords
    calibration: Calibration
    classifiers: Annotated[dict[Name, Classifier], Field(min_length=1)]
    features: dict[Name, Features]
    metrics: dict[Name, OwnMetric] = Field(default_factory=dict)
    selection: Selection
    report: Report
    compute: Annotated[LocalCompute | DaskCompute, Field(discriminator="backend")]


def check_schema(settings: Params) -> None:
    """Raise an InputError that names every key which is missing, misspelt or out of range."""
    pipeline = paths.PIPELINE.read_text("utf-8") if paths.PIPELINE.exists() else ""
    for key in map(str, settings.keys() - Settings.model_fields.keys()):
        hint = suggest(key, list(Settings.model_fields), cutoff=0.75)
        if hint and not re.search(rf"\b{re.escape(key)}\b", pipeline):
            raise InputError(
                f"{key} is not a setting{hint}. If it is your own, list it in a stage's params."
            )
    try:
        Settings.model_validate(settings)
    except ValidationError as error:
        faults: dict[str, str] = {}
        for fault in error.errors():
            key, siblings = _locate(settings, fault)
            if key in faults:  # each member of a union gives a fault of its own
                faults[key] += f", or {_requirement(fault)}"
            else:
                faults[key] = _describe(key, siblings, fault)
        raise InputError("\n".join(f"{fault}." for fault in faults.values())) from None


def _locate(settings: Params, fault: Any) -> tuple[str, list[str]]:
    """The dotted key and those beside it, without the names that pydantic gives union members."""
    steps: list[str] = []
    parent: Any = {}
    value: Any = settings
    for step in fault["loc"]:
        if isinstance(value, dict) and step in value:
            parent, value = value, value[step]
            steps.append(str(step))
    if fault["type"] == "missing":
        steps.append(str(fault["loc"][-1]))
    return ".".join(steps), [str(key) for key in parent if key != steps[-1]]


def _describe(key: str, siblings: list[str], fault: Any) -> str:
    if fault["type"] == "missing":
        return f"{key} is missing"
    if fault["type"] == "extra_forbidden":
        return f"{key} is not a setting{suggest(key.rpartition('.')[2], siblings)}"
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}"
    return f"{key} is {fault['input']!r}, but {_requirement(fault)}"


def _requirement(fault: Any) -> str:
    return fault["msg"].removeprefix("Input ")


def suggest(word: str, known: list[str], cutoff: float = 0.6) -> str:
    """A hint for a message, if `word` is close to one of `known`."""
    lowered = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), lowered, 1, cutoff)
    return f" (did you mean {lowered[close[0]]}?)" if close else ""
