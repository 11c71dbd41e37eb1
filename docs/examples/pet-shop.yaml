openapi: 3.0.3
info: {title: Pet shop, version: "1.0"}
servers:
  - url: https://shop.example.com/v1
paths:
  /pets:
    get:
      summary: List the pets
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100}}
        - {name: status, in: query, schema: {type: string, enum: [available, sold]}}
      responses:
        200:
          description: The pets
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}
    post:
      summary: Add a pet
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pet"}
      responses:
        201: {description: The pet is added}
        422: {description: The pet is not valid}
  /pets/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      summary: Show a pet
      responses:
        200: {description: The pet}
        404: {description: There is no such pet}
    delete:
      summary: Remove a pet
      responses:
        204: {description: The pet is removed}
  /orders:
    get:
      summary: List the orders
      responses:
        200: {description: The orders}
components:
  schemas:
    Pet:
      type: object
      required: [id, name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string, maxLength: 30}
        age: {type: integer, minimum: 0, nullable: true}
