"""The routes. Nothing that a client sent is logged, and no article is quoted in an error."""

import asyncio
import codecs
import json
import logging
import time
import traceback
from collections import deque
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from pydantic import ValidationError
from starlette.background import BackgroundTask
from starlette.requests import ClientDisconnect

from tarazu.corpus.columns import as_list
from tarazu.errors import InputError
from tarazu.model.familiarity import batch_notice
from tarazu.model.labelling import labeller_of
from tarazu.model.model import Model
from tarazu.service.schemas import MAX_ARTICLES, Health, PredictRequest, PredictResponse, Refusal
from tarazu.svm.model import TableModel

# Requests labelled at once. A long batch then holds up no single article, and memory is bounded.
THREADS = 4
# Articles times distinct keys. Each is a cell to the reader, however few bytes spelt it.
MAX_CELLS = 5_000_000
# Articles that come one at a time make no batch, so the health check judges the latest together.
RECENT_ARTICLES = 1000

_REFUSALS = {
    400: "The body is not JSON in UTF-8, or is nested too deeply to parse.",
    413: "The request is over a limit of size.",
    415: "The body is compressed.",
    422: "A value has the wrong type, or `tarazu predict` would refuse it too.",
}
_log = logging.getLogger("tarazu.serve")


def create_app(model: Model | TableModel, defaults: Mapping[str, Any], max_bytes: int) -> FastAPI:
    """An ASGI application that serves `model`.

    Args:
        defaults: The options of `labeller_of`, for requests that leave them out.
        max_bytes: The longest body to read.
    """
    # FastAPI's two pages of docs load their scripts from a CDN.
    app = FastAPI(title="tarazu", version=version("tarazu"), docs_url=None, redoc_url=None)
    threads, schema = ThreadPoolExecutor(THREADS), PredictRequest.model_json_schema()
    recent: deque[bool] = deque(maxlen=RECENT_ARTICLES)  # whether each was unfamiliar
    for name, value in defaults.items():
        schema["properties"][name]["default"] = value

    @app.post(
        "/predict",
        operation_id="predict",
        response_model=PredictResponse,
        responses={code: {"model": Refusal, "description": why} for code, why in _REFUSALS.items()},
        openapi_extra={
            "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}
        },
    )
    async def predict(request: Request) -> Response:
        """Label articles, or a table's rows, as `tarazu predict` does."""
        start, status = time.perf_counter(), 200
        try:
            body = await _body(request, max_bytes)
            answer, flags = await asyncio.wrap_future(
                threads.submit(_answer, model, defaults, body)
            )
            recent.extend(flags)
        except HTTPException as refusal:
            status, answer = refusal.status_code, _encoded({"detail": refusal.detail})
        except Exception as error:  # uvicorn would log its message, which may quote an article
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("%s while labelling:\n%s", type(error).__name__, frames)
            status, answer = 500, _encoded({"detail": "The server failed. Its log says where."})
        logged = BackgroundTask(_log_answer, status, time.perf_counter() - start)
        return Response(answer, status, media_type="application/json", background=logged)

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Answers once the model is ready, even while articles are being labelled."""
        classes: list[Any] = list(model.classes)
        return Health(
            status="ok",
            model=model.name,
            trained_on=model.trained_on,
            classes=classes,
            recent={"articles": len(recent), "unfamiliar": sum(recent)},
            notice=batch_notice(sum(recent), len(recent)),
        )

    return app


async def _log_answer(status: int, seconds: float) -> None:
    """Runs once the answer is sent, so that no client waits for the log."""
    _log.info("POST /predict %d in %.1f ms", status, 1000 * seconds)


async def _body(request: Request, max_bytes: int) -> bytes:
    """The request's bytes. Past `max_bytes` no more are kept, whether or not a length was given."""
    if request.scope["query_string"]:
        raise HTTPException(422, "Options go in the JSON body, not in the address.")
    if request.headers.get("content-encoding", "identity") != "identity":
        raise HTTPException(415, "Send the body uncompressed.")
    declared, body = int(request.headers.get("content-length", 0)), bytearray()
    try:
        if declared <= max_bytes:
            async for chunk in request.stream():
                body += chunk
                if len(body) > max_bytes:
                    break
    except ClientDisconnect:
        raise HTTPException(400, "The body stops short.") from None
    if max(declared, len(body)) > max_bytes:
        raise HTTPException(
            413,
            f"The body is over the limit of {max_bytes / 1e6:g} MB. Send smaller batches, or start"
            " the server with a larger --max-megabytes.",
        )
    return bytes(body).removeprefix(codecs.BOM_UTF8)


def _answer(
    model: Model | TableModel, defaults: Mapping[str, Any], body: bytes
) -> tuple[bytes, list[bool]]:
    """The response, and `unfamiliar` for each article that had text and could be judged."""
    request = _parsed(body)
    options = {**defaults, **request.model_dump(exclude={"articles"}, exclude_unset=True)}
    options["text"] = as_list(options.get("text"))
    try:
        labeller = labeller_of(model, **options, option='"{}"'.format)
        batches = list(labeller.read(request.articles, lambda _: None))
        if batches:
            labeller.check_promise(batches[0])
        answer: dict[str, Any] = {"results": []}
        answer["results"] += labeller.stream(batches, 1, lambda text: answer.update(notice=text))
    except InputError as error:
        raise HTTPException(422, str(error)) from None
    flags = (r["unfamiliar"] for r in answer["results"] if r["probability"] is not None)
    return _encoded(answer), [flag for flag in flags if flag is not None]


def _parsed(body: bytes) -> PredictRequest:
    try:
        request = PredictRequest.model_validate_json(body)
    except ValidationError as error:
        raise _refusal(error.errors(include_input=False)[0]) from None
    keys = {key for row in request.articles if isinstance(row, dict) for key in row}
    if len(keys) * len(request.articles) > MAX_CELLS:
        raise HTTPException(
            413,
            f"{len(request.articles):,} articles with {len(keys):,} different keys are over the"
            f" limit of {MAX_CELLS:,} cells. Send smaller batches.",
        )
    return request


def _refusal(fault: Mapping[str, Any]) -> HTTPException:
    """Pydantic's first complaint, without the value or the unknown key that it is about."""
    match fault["type"], fault["loc"]:
        case "json_invalid", _:
            return HTTPException(400, f"{fault['msg']}. Send JSON in UTF-8.")
        case "too_long", _:
            return HTTPException(413, f"Send at most {MAX_ARTICLES:,} articles in one request.")
        case _, ("articles", int(place), *_):
            return HTTPException(422, f"Article {place + 1} must be a string or an object.")
        case _, (key, *_) if key in PredictRequest.model_fields:
            return HTTPException(422, f'"{key}": {fault["msg"]}.')
    return HTTPException(
        422, 'Send {"articles": [...]}. Its only other keys are top, explain, accuracy and text.'
    )


def _encoded(answer: Mapping[str, Any]) -> bytes:
    return json.dumps(answer, ensure_ascii=False).encode()
