"""Documents of each version, as they are saved and split."""

import json
import zipfile
from io import BytesIO

import pytest
import yaml
from openapi_inputs import SHOP, produced, said

import circle_hub_pack_openapi as openapi
from circle_hub_contracts import HubError

SWAGGER = {
    "swagger": "2.0",
    "basePath": "/api",
    "paths": {
        "/pets": {
            "post": {
                "parameters": [
                    {"name": "n", "in": "query", "type": "integer", "maximum": 9},
                    {"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}},
                ],
                "responses": {"201": {"description": "Added"}},
            },
            "put": {
                "parameters": [{"name": "a", "in": "formData", "type": "file", "required": True}],
                "responses": {},
            },
        }
    },
    "definitions": {"Pet": {"required": ["name"], "properties": {"name": {"type": "string"}}}},
}
SPLIT = {
    "api/openapi.yaml": "openapi: 3.1.0\npaths:\n  /pets: {$ref: paths/pets.yaml}\n"
    "  /toys: {$ref: 'http://192.0.2.1/toys.yaml'}\n",
    "api/paths/pets.yaml": "post:\n  requestBody:\n    content:\n      application/json:\n"
    "        schema: {$ref: '../models.json#/Pet', required: [age]}\n",
    "api/models.json": '{"Pet": {"properties": {"age": {"type": ["integer", "null"]}}}}',
}


def zipped(files):
    data = BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def test_swagger_2_has_its_parameters_bodies_and_forms_checked():
    catalog = produced({"swagger.json": SWAGGER})
    assert said(catalog, 'POST /api/pets?n=9 {"name": "Rex"} -> 201') == "valid"
    assert said(catalog, "POST /pets?n=10") == "invalid out_of_range"
    assert said(catalog, "POST /pets {}") == "invalid missing_argument"
    assert said(catalog, "curl -X PUT -F a=@rex.png localhost/api/pets") == "valid"
    assert said(catalog, "curl -X PUT -F b=1 localhost/api/pets") == "invalid missing_argument"


@pytest.mark.parametrize(
    "files",
    [
        SPLIT,
        {name.rpartition("/")[2]: text for name, text in SPLIT.items()},
        {"api.zip": zipped(SPLIT)},
        SPLIT | {"stray.json": "{ not JSON"},
    ],
    ids=["in folders", "one by one", "zipped", "beside a stray file"],
)
def test_a_document_may_be_several_files_and_a_remote_part_is_unknown(files):
    catalog = produced(files)
    assert said(catalog, 'POST /pets {"age": null}') == "valid"
    assert said(catalog, 'POST /pets {"age": "3"}') == "invalid bad_value"
    assert said(catalog, "POST /pets {}") == "invalid missing_argument"
    assert said(catalog, "GET /toys") == "unknown catalog_incomplete"
    assert "http://192.0.2.1/toys.yaml" in catalog.repairs[0].en


def test_two_services_with_one_path_stay_apart():
    other = SWAGGER | {"basePath": "/v2", "definitions": {"Pet": {}}}
    catalog = produced({"a.json": SWAGGER, "b.json": other})
    assert said(catalog, "POST /v2/pets {}") == "valid"
    assert said(catalog, "POST /api/pets {}") == "invalid missing_argument"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("SHOP.YML", SHOP.replace("\n", "\r\n").encode("utf-8-sig")),
        ("shop.yaml", SHOP.encode("utf-16")),
        ("shop.yaml", f"---\n# 宠物店\n{SHOP}".encode("gb18030")),
        ("api-docs", SHOP.encode()),
        ("shop.json", json.dumps(yaml.safe_load(SHOP.replace("[on, off]", "['on', 'off']")))),
    ],
    ids=["windows", "utf-16", "gb18030", "no suffix", "json"],
)
def test_however_it_is_saved_it_gives_one_catalog(name, data):
    assert produced({name: data}) == produced({"shop.yaml": SHOP})


@pytest.mark.parametrize(
    ("files", "code", "words"),
    [
        ({"a.json": json.dumps(SWAGGER)[:-30]}, "CATALOG_REFUSED", "truncated or damaged"),
        ({"a.yaml": SHOP.partition("components:")[0]}, "CATALOG_REFUSED", "cut off"),
        ({"a.yaml": "name: not an API"}, "CATALOG_REFUSED", "No Swagger 2.0 or OpenAPI 3"),
        ({"a.yaml": f"{SHOP}x: {'[' * 50_000}{']' * 50_000}"}, "LIMIT_EXCEEDED", "200"),
        (
            {
                "a.yaml": f"{SHOP}x0: &x0 [1, 1]\n"
                + "".join(f"x{n + 1}: &x{n + 1} [*x{n}, *x{n}]\n" for n in range(40))
            },
            "LIMIT_EXCEEDED",
            "500",
        ),
    ],
    ids=["cut json", "cut yaml", "foreign", "deep", "aliases"],
)
def test_a_bad_document_is_refused_with_its_cause(files, code, words):
    with pytest.raises(HubError) as raised:
        produced(files)
    assert raised.value.code == code and words in raised.value.problems[0].message.en


def test_a_manual_that_quotes_a_document_is_a_manual():
    assert openapi.hub_file_under("guide.md", f"```\n{SHOP}```".encode()).is_document
