"""The bodies of requests and responses, from which the OpenAPI description is made."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import BaseModel, ConfigDict, Field

MAX_ARTICLES = 10_000

Label = str | int | float | bool


class PredictRequest(BaseModel):
    """Articles to label. An option that is left out is as the server was started."""

    model_config = ConfigDict(extra="forbid", strict=True)

    articles: list[str | dict[str, Any]] = Field(
        max_length=MAX_ARTICLES,
        fail_fast=True,
        description="Each is a text, or an object of columns such as id, title and body.",
    )
    top: int = Field(0, ge=0, description="List this many of the likeliest classes.")
    explain: bool = Field(False, description="List the words that decided.")
    accuracy: Annotated[float, Field(gt=0, lt=1)] | None = Field(
        None, description="Label only what reaches this accuracy, and mark the rest for review."
    )
    text: list[str] | str | None = Field(None, description="The only keys to read as text.")


class Ranked(TypedDict):
    """A class, with its probability."""

    label: Label
    probability: float


class Word(TypedDict):
    """A word, with how far the label's log odds fall without it."""

    word: str
    weight: float


class Result(TypedDict):
    """What `tarazu predict` prints for one article.

    `id` is the article's own, or else its place, counted from 1. `unfamiliar` is null where the
    model cannot tell. `accuracy` adds `review`: where that is true, `label` is null and `suggested`
    holds the guess. `top` adds `top`, and `explain` adds `words`. An article with no word, or a row
    with no value, gets no guess: its `label`, `probability` and `suggested` are null.
    """

    id: str
    label: Label | None
    probability: float | None
    unfamiliar: bool | None
    review: NotRequired[bool]
    suggested: NotRequired[Label | None]
    top: NotRequired[list[Ranked]]
    words: NotRequired[list[Word]]
    warning: NotRequired[str]


class PredictResponse(TypedDict):
    """One result for each article, in order, and a notice if they are unlike the held-out rows."""

    results: list[Result]
    notice: NotRequired[str]


class Recent(TypedDict):
    """How many of the latest articles were unfamiliar."""

    articles: int
    unfamiliar: int


class Health(TypedDict):
    """The model that is served, and a notice if recent articles are unlike its held-out rows."""

    status: Literal["ok"]
    model: str
    trained_on: str
    classes: list[Label]
    recent: Recent
    notice: str | None


class Refusal(TypedDict):
    """What is wrong with a request, and the way out."""

    detail: str
