"""The routes of the JSON API. Each calls one `Lexicon` method and returns its result as JSON."""

import dataclasses
import functools
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

import lexsem
from lexsem.lexicon import Lexicon
from lexsem.results import Augmented, Comparison, Entry, Example, Graph, Paraphrase, Sense
from lexsem.web.middleware import SecurityMiddleware
from lexsem.web.schemas import About, InSentence, Problem, Scale, Substitute, ToAugment

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")
MAX_SENTENCE_BYTES_IN_RESPONSE = 1 << 20
_CACHED_RESPONSE_COUNT = 2048
_SCALE_TIME_LIMIT_SECONDS = 2
_JSON_MEDIA_TYPE = "application/json"

ResultCount = Annotated[int, Query(ge=0, le=200)]
ExampleCount = Annotated[int, Query(ge=0, le=10)]


def create_app(lex: Lexicon, hosts: Sequence[str] = LOOPBACK_HOSTS) -> FastAPI:
    """Create the ASGI app that serves the explorer and its JSON API.

    Parameters
    ----------
    lex : Lexicon
        The lexicon that answers the requests.
    hosts : sequence of str, optional
        The accepted values of the Host header, or ``["*"]`` for any. By default, only the loopback names, so that
        another site's page cannot reach the app through a domain of its own (DNS rebinding).

    Returns
    -------
    fastapi.FastAPI
        The app, to run with an ASGI server or to mount in another app. It has no authentication.

    Examples
    --------
    >>> import lexsem
    >>> from lexsem.web.api import create_app
    >>> app = create_app(lexsem.load())
    >>> "/api/senses" in app.openapi()["paths"]
    True
    """
    error_schemas: Any = {status_code: {"model": Problem} for status_code in (400, 413, 422)}
    app = FastAPI(title="lexsem", version=lexsem.__version__, docs_url=None, redoc_url=None, responses=error_schemas)
    app.add_middleware(SecurityMiddleware)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=list(hosts))
    app.add_exception_handler(lexsem.LexsemError, _handle_lexsem_error)
    app.add_exception_handler(RequestValidationError, _handle_validation_error)
    app.add_exception_handler(HTTPException, _handle_http_error)
    # Each route has an explicit `name`, because FastAPI derives the OpenAPI operation ID from it.
    _add_lookup_routes(app, lex)
    _add_threaded_routes(app, lex)
    # Unlike a mount at "/", the default app lets a known route answer the wrong HTTP method with status 405.
    app.router.default = StaticFiles(packages=[("lexsem.web", "static")], html=True)
    return app


def _add_lookup_routes(app: FastAPI, lexicon: Lexicon) -> None:
    """Add the routes that run in the event loop. They take milliseconds, less than a thread switch does under load."""

    @functools.lru_cache(_CACHED_RESPONSE_COUNT)
    def compute_response_body(method_name: str, *args: Any, **kwargs: Any) -> bytes:
        return _encode_json(getattr(lexicon, method_name)(*args, **kwargs))

    def get_cached_response(method_name: str, *args: Any, **kwargs: Any) -> Response:
        return Response(compute_response_body(method_name, *args, **kwargs), media_type=_JSON_MEDIA_TYPE)

    @app.get("/api/about", name="about")
    async def get_about() -> About:
        return About(
            version=lexsem.__version__,
            language=lexicon.pack.manifest["language"],
            parts=[*lexicon.pack.parts, *lexicon.pack.borrowed_parts],
            encoder=Path(lexicon.encoder.name).name if lexicon.encoder else None,
        )

    @app.get("/api/paraphrases", name="paraphrases", response_model=list[Paraphrase])
    async def get_paraphrases(word: str, pos: str | None = None, k: ResultCount = 20) -> Response:
        return get_cached_response("paraphrases", word, pos, k)

    @app.get("/api/senses", name="senses", response_model=list[Sense])
    async def get_senses(word: str, pos: str | None = None) -> Response:
        return get_cached_response("senses", word, pos)

    @app.get("/api/explain", name="explain", response_model=list[Entry])
    async def get_entries(
        word: str, pos: str | None = None, k: ResultCount = 20, examples: ExampleCount = 2
    ) -> Response:
        return get_cached_response("explain", word, pos, k, examples=examples)

    @app.get("/api/graph", name="graph", response_model=Graph | None)
    async def get_graph(word: str, pos: str | None = None) -> Response:
        return get_cached_response("graph", word, pos)

    @app.get("/api/examples", name="examples", response_model=list[Example])
    async def get_examples(word: str, paraphrase: str, pos: str | None = None, k: ResultCount = 10) -> Response:
        return _create_json_response(lexicon.examples(word, paraphrase, k, pos))

    @app.get("/api/similarity", name="similarity", response_model=float | None)
    async def get_similarity(one: str, other: str, pos: str | None = None) -> Response:
        return get_cached_response("similarity", one, other, pos)

    @app.get("/api/compare", name="compare", response_model=Comparison)
    async def get_comparison(one: str, other: str) -> Response:
        return get_cached_response("compare", one, other)

    @app.get("/api/suggest", name="suggest", response_model=list[str])
    async def get_suggestions(word: str) -> Response:
        return get_cached_response("suggest", word)


def _add_threaded_routes(app: FastAPI, lexicon: Lexicon) -> None:
    """Add the routes that may be slow. They are not coroutines, so FastAPI runs them in its thread pool."""

    @app.get("/api/scale", name="scale")
    def get_scale(word: Annotated[list[str], Query()]) -> Scale:
        """Return the whole scale of a single `word`, or order the words if the parameter is repeated."""
        scale = lexicon.scale(word if len(word) > 1 else word[0], time_limit=_SCALE_TIME_LIMIT_SECONDS)
        return Scale(groups=scale, middle=scale.middle, unrelated=scale.unrelated, unknown=scale.unknown)

    @app.post("/api/substitutes", name="substitutes", response_model=list[Substitute])
    def find_substitutes(body: InSentence) -> Response:
        substitutes = lexicon.substitutes(body.sentence, body.target, body.pos, body.k, body.candidates)
        _check_response_size(body.sentence, len(substitutes))
        return _create_json_response(substitutes)

    @app.post("/api/augment", name="augment", response_model=Augmented)
    def augment_text(body: ToAugment) -> Response:
        return _create_json_response(lexicon.augment(body.text, body.rate, body.seed, protect=body.protect))


def _check_response_size(sentence: str, substitute_count: int) -> None:
    """Raise `UsageError` if a copy of `sentence` for each substitute would make the response too large."""
    sentence_bytes = len(json.dumps(sentence))
    if substitute_count * sentence_bytes > MAX_SENTENCE_BYTES_IN_RESPONSE:
        raise lexsem.UsageError(
            f"each substitute repeats the sentence, so the response would exceed the limit of "
            f"{MAX_SENTENCE_BYTES_IN_RESPONSE:,} bytes; send a shorter sentence, or a k of at most "
            f"{MAX_SENTENCE_BYTES_IN_RESPONSE // sentence_bytes}"
        )


def _encode_json(result: Any) -> bytes:
    """Encode `result` as JSON, with dataclasses as objects. A NaN result becomes null, because JSON has no NaN."""
    if isinstance(result, float) and math.isnan(result):
        result = None
    return json.dumps(result, default=dataclasses.asdict).encode()


def _create_json_response(result: Any, status_code: int = 200) -> Response:
    return Response(_encode_json(result), status_code, media_type=_JSON_MEDIA_TYPE)


def _create_error_response(message: str, status_code: int) -> Response:
    return _create_json_response({"error": message}, status_code)


def _handle_lexsem_error(_request: Request, error: Exception) -> Response:
    return _create_error_response(str(error), 400)


def _handle_http_error(_request: Request, error: Any) -> Response:
    """Convert an `HTTPException`, such as an unknown route's, to a JSON error with the same status and headers."""
    response = _create_error_response(error.detail, error.status_code)
    response.headers.update(error.headers or {})
    return response


def _handle_validation_error(request: Request, error: Any) -> Response:
    """Convert a `RequestValidationError` to a JSON error that names each invalid field."""
    if request.method == "POST" and "json" not in request.headers.get("content-type", ""):
        return _create_error_response("send JSON, with the header Content-Type: application/json", 422)
    messages = []
    for field_error in error.errors():
        field_path = ".".join(map(str, field_error["loc"]))
        messages.append(f"{field_path}: {field_error['msg']}")
    return _create_error_response("; ".join(messages), 422)
