"""Documents, and the pack's answers about them."""

import json

import circle_hub_pack_openapi as openapi
from circle_hub_contracts import BuildFile, Limits

SHOP = """\
openapi: 3.0.3
info: {title: Shop, version: 1}
servers: [{url: "https://{stage}.example.com/v1", variables: {stage: {default: api}}}]
paths:
  /pets:
    get:
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100}}
        - {name: light, in: query, schema: {type: string, enum: [on, off]}}
        - {name: ids, in: query, schema: {type: array, items: {type: integer}}}
        - {name: sold, in: query, schema: {type: boolean}}
        - {name: X-Page, in: header, required: true, schema: {type: integer}}
      responses: {200: {description: Pets}, default: {description: An error}}
    post:
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}
      responses: {201: {description: Added}, 4XX: {description: Refused}}
  /pets/mine:
    get: {responses: {200: {description: Mine}}}
  /pets/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer, format: int32}}]
    get: {responses: {200: {description: A pet}, 404: {description: None}}}
    put:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {required: [name], properties: {name: {type: string}, age: {type: integer}}}
      responses: {204: {description: Changed}}
  /search:
    get:
      parameters: [{name: q, in: query, required: true, schema: {type: string}}]
      responses: {200: {description: Hits}}
  /files/{path}:
    get:
      parameters: [{name: path, in: path, required: true, schema: {type: string}}]
      responses: {200: {description: A file}}
components:
  schemas:
    Pet:
      type: object
      required: [id, name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string, maxLength: 10}
        age: {type: integer, minimum: 0, exclusiveMinimum: true, nullable: true}
        price: {type: number, multipleOf: 0.01}
        code: {type: string, pattern: "^(a+)+$"}
        born: {type: string, format: date}
        mother: {$ref: "#/components/schemas/Pet"}
        home: {type: object, additionalProperties: false, properties: {city: {type: string}}}
        owner: {$ref: "https://schemas.example.com/owner.json"}
        food: {oneOf: [{type: string}, {type: array, items: {type: string}}]}
"""


def produced(files):
    """`files` has each name with its text, bytes or JSON value."""
    given = []
    for name, content in files.items():
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        data = text.encode() if isinstance(text, str) else text
        given.append(BuildFile(name=name, slot=openapi.hub_file_under(name, data).slot, data=data))
    return openapi.hub_produce(tuple(given), Limits())


def answer(catalog, line):
    return openapi.hub_resolve(catalog.definition.encode(), (line,))[0]


def said(catalog, line):
    """`valid`, or the status and the reason."""
    found = answer(catalog, line)
    return f"{found.status.value} {found.reason.value}" if found.reason else found.status.value
