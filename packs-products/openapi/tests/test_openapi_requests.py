"""Requests as testers write them, against one document."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openapi_inputs import SHOP, answer, produced, said

import circle_hub_pack_openapi as openapi
from circle_hub_contracts import StepText

CATALOG = produced({"shop.yaml": SHOP})
ANSWERS = {
    "valid": [
        "GET /pets/10",
        "get /pets/mine",
        "`GET /v1/pets?limit=5&light=on&sold=true` -> 200",
        "GET https://test.example.com/v1/pets?ids=1,2&ids=3 HTTP/1.1",
        "GET {{baseUrl}}/pets/10 => 404",
        "Send a GET request to /pets.",
        "调用GET /search?q=旺财接口，返回200",
        'POST /pets {"name": "Rex"} -> 201',
        'POST /pets with body {"name": "a -> 200", "age": null, "unlisted": 1} -> 422',
        "POST /pets {name: 'Rex', price: 19.99, food: ['fish'],}",
        "POST /pets，请求体：{“name”：“旺财”}",
        'POST /pets\nContent-Type: application/json\n\n{\n  "name": "Rex"\n}',
        'GET /pets/10 returns {"id": "ten"}',
        "PUT /pets/1 with body name=Rex&age=3",
        "PUT /pets/1",
        "curl -sS https://api.example.com/v1/pets/10 | jq .name",
        "curl -XPOST $URL/pets -H 'A: b' \\\n  -d '{\"name\": \"Rex\"}' -> 201",
        "curl -G -d limit=5 localhost:8080/v1/pets",
        "curl -X PUT -F name=Rex -u me:secret http://192.0.2.1/v1/pets/1",
    ],
    "invalid no_such_command": [
        "GET /pet/10",
        "GET /petz/{id}",
        "GET /v2/pets",
        "DELETE /pets",
        "GET /pets/10/toys",
        "curl -d '{}' https://api.example.com/v1/search",
    ],
    "invalid out_of_range": [
        "GET /pets?limit=101",
        "GET /pets/3000000000",
        'POST /pets {"name": "Rex", "age": 0}',
        'POST /pets {"name": "Rex the Terrible"} -> 201',
    ],
    "invalid bad_value": [
        "GET /pets/ten",
        "GET /pets?light=dim",
        "GET /pets?ids=1,two",
        "GET /pets?sold=perhaps",
        "GET /pets/{id} -> 201",
        "GET /pets -> 204",
        'POST /pets {"name": "Rex"} -> 200',
        'POST /pets {"name": "<name>", "age": "3"}',
        'POST /pets {"name": "Rex", "food": [1]}',
        'POST /pets {"name": "Rex", "code": "' + "a" * 60 + '!"}',
        "POST /pets [1]",
        "PUT /pets/1 with body name=Rex&age=old",
        "curl -H 'x-page: one' localhost/v1/pets",
    ],
    "invalid missing_argument": [
        "GET /search",
        "POST /pets",
        'POST /pets {"name": "Rex", "mother": {"age": 3}}',
    ],
    "invalid extra_argument": ['POST /pets {"name": "Rex", "home": {"town": "a"}}'],
    "unknown placeholder": [
        *(f"GET /pets/{each}" for each in ("{id}", ":id", "<pet id>", "{{id}}", "$ID", "PET_ID")),
        "GET /{collection}",
        "GET /pets?limit=<n>",
        "POST /pets with a valid pet",
        "POST /pets {...}",
        'POST /pets {"age": 3, ...}',
        'POST /pets {"name": "Rex", "age": <age>}',
    ],
    "unknown catalog_incomplete": [
        "GET /pets/10 -> 401",
        "GET /pets -> 500",
        "GET /pets?colour=red",
        "GET /files/a/b.txt",
        "HEAD /pets",
        "GET /pets/",
        "GET https://other.example.org/health",
        'GET /pets {"limit": 500}',
    ],
    "unknown type_not_understood": [
        "ls -l",
        "GET /pets?sold=1",
        "GET /pets?limit=",
        "GET /pets with limit 500",
        'POST /pets {"name": "Rex", "owner": 1}',
        'POST /pets {"name": "Rex", "born": "today"}',
        'POST /pets {"name": "Rex"',
        "curl -d @pet.json localhost/v1/pets",
    ],
}


@pytest.mark.parametrize("expected", ANSWERS)
def test_each_request_gets_its_answer(expected):
    found = {line: said(CATALOG, line) for line in ANSWERS[expected]}
    assert {line: each for line, each in found.items() if each != expected} == {}


def test_a_refutation_names_the_field_and_what_the_document_allows():
    found = answer(CATALOG, "GET /pets?limit=500")
    assert (found.command, found.argument) == ("GET /pets", "limit")
    assert found.signatures == ("GET /pets query limit: integer >=1 <=100",)
    assert found.message.en == "for query limit the document allows maximum 100, and it is 500"
    assert answer(CATALOG, "GET /pet/1").nearest[0] == "GET /pets/{id}"
    assert answer(CATALOG, "PATCH /pets").nearest == ("GET /pets", "POST /pets")


@pytest.mark.parametrize(
    ("step", "found"),
    [
        (("Send GET /pets.", "Status code is 200"), [("GET /pets -> 200", False)]),
        (("GET /pets", "Returns 201 pets, of 404 in all"), [("GET /pets", None)]),
        (("GET /pets", '{"status": 204}'), [("GET /pets", None)]),
        (("GET /pets/9", "接口返回404"), [("GET /pets/9 -> 404", True)]),
        (("GET /pets", "HTTP 200 or 204"), [("GET /pets -> 200 or 204", False)]),
        (("POST /pets\nGET /pets", "201 Created"), [("POST /pets ...", None), ("GET /pets", None)]),
        (("POST /pets", "201", '{"name": 1}'), [('POST /pets {"name": 1} -> 201', False)]),
        (("POST /pets with headers {'a': 1}", ""), [("POST /pets ...", None)]),
        (("GET /search for a dog", ""), [("GET /search ...", None)]),
        (("Open /pets, then delete /tmp/pets.log", "200"), []),
    ],
)
def test_a_step_gives_only_what_it_clearly_says(step, found):
    text = StepText(**dict(zip(("text", "expected", "data"), step, strict=False)))
    commands = openapi.hub_find_commands(CATALOG.definition.encode(), (text,))
    assert [(each.line, each.expects_refusal) for each in commands] == found


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.integers(-50, 200), st.text("ab {}[]'->:,\\é旺", max_size=14).filter(lambda t: "{" not in t)
)
def test_an_answer_follows_the_documents_bounds(limit, name):
    assert (said(CATALOG, f"GET /pets?limit={limit}") == "valid") == (1 <= limit <= 100)
    found = answer(CATALOG, f"POST /pets {json.dumps({'name': name})} -> 201")
    assert (found.status == "invalid") == (len(name) > 10) or found.reason == "placeholder"


def test_the_pack_answers_in_its_sandbox(pack):
    lines = ("GET /pets/1", 'POST /pets {"name": 5}')
    answers = pack("openapi").call(
        "hub_resolve", definition=CATALOG.definition.encode(), lines=lines
    )
    assert [each.status for each in answers] == ["valid", "invalid"]
