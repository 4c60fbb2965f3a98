import dataclasses
import socket

import pytest
from fastapi.testclient import TestClient

from lexsem.web.api import create_app


@pytest.fixture(scope="module")
def client(starter):
    return TestClient(create_app(starter), "http://localhost")


def convert_to_dicts(results):
    return [dataclasses.asdict(result) for result in results]


@pytest.mark.parametrize("route", ["paraphrases", "senses", "explain"])
def test_a_word_route_returns_the_result_of_its_lexicon_method(client, starter, route):
    expected = getattr(starter, route)("bugs", "n")
    assert expected
    assert client.get(f"/api/{route}?word=bugs&pos=n").json() == convert_to_dicts(expected)


def test_a_target_span_counts_unicode_characters(client, starter):
    sentence = "😀 A big dog."
    response = client.post("/api/substitutes", json={"sentence": sentence, "target": [4, 7], "k": 3})
    assert response.json() == convert_to_dicts(starter.substitutes(sentence, "big", k=3))


def test_scale_orders_repeated_word_parameters(client):
    assert client.get("/api/scale?word=great&word=good").json()["groups"] == [["good"], ["great"]]


@pytest.mark.parametrize("url", ["/api/similarity?one=big&other=zzzqx", "/api/graph?word=zzzqx"])
def test_an_unknown_word_gives_null(client, url):
    assert client.get(url).json() is None


def test_augment_returns_the_result_of_its_lexicon_method(client, starter):
    response = client.post("/api/augment", json={"text": "A huge movie."})
    assert response.json()["text"] == starter.augment("A huge movie.").text


def test_the_openapi_document_describes_routes_and_results(client):
    document = client.get("/openapi.json").json()
    assert "/api/compare" in document["paths"]
    assert "weight" in document["components"]["schemas"]["Sense"]["properties"]


@pytest.mark.parametrize(
    ("method", "url", "body", "expected_status", "expected_cause"),
    [
        ("GET", "/api/senses?word=bug&pos=q", None, 400, "'q'"),
        ("GET", "/api/examples?word=bug&paraphrase=virus", None, 400, "lexsem build"),
        ("GET", "/api/paraphrases?word=bug&k=-1", None, 422, "query.k"),
        ("POST", "/api/substitutes", {"sentence": "A dog.", "target": "cat"}, 400, "not a word"),
        ("POST", "/api/augment", {"text": "a " * 40_000}, 413, "limit"),
        ("GET", "/api/augment", None, 405, "Not Allowed"),
        ("GET", "/api/nothing", None, 404, "Not Found"),
    ],
)
def test_an_invalid_request_gets_a_json_error(client, method, url, body, expected_status, expected_cause):
    response = client.request(method, url, json=body)
    assert response.status_code == expected_status
    assert expected_cause in response.json()["error"]


def test_a_body_without_a_content_length_is_rejected(client):
    response = client.post("/api/augment", content=iter([b"{}"]))
    assert response.status_code == 411
    assert "Content-Length" in response.json()["error"]


def test_an_unknown_host_header_is_rejected(client):
    assert client.get("/api/about", headers={"Host": "other.test"}).status_code == 400


def test_the_size_of_a_substitutes_response_is_limited(client):
    candidates = [f"w{index}" for index in range(2000)]
    body = {"sentence": "A big dog. " * 2000, "target": "big", "candidates": candidates}
    error_response = client.post("/api/substitutes", json=body | {"k": 2000})
    assert error_response.status_code == 400
    max_k = int(error_response.json()["error"].split()[-1])
    response = client.post("/api/substitutes", json=body | {"k": max_k})
    assert len(response.json()) == max_k
    assert len(response.content) < 1.1e6


def test_serve_reports_a_port_that_is_in_use(cli):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        _, port = listener.getsockname()
        status, _, stderr = cli("serve", "--port", port)
    assert status == 1
    assert "another --port" in stderr
