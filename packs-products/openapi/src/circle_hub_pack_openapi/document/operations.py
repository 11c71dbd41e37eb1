"""The operations of one document, of any version."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from ..api import METHODS, Body, Operation, Parameter, Schema
from .references import Files, Node
from .schemas import Schemas

_PLACES = ("path", "query", "header", "cookie")
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_URL = re.compile(r"(?:(?:[^/]*:)?//(?P<host>[^/:]*)[^/]*|\{[^/]*)?(?P<path>[^?#]*)")
_MOST_SERVERS = 50


@dataclass(frozen=True)
class Described:
    """An operation, together with its descriptions for people."""

    operation: Operation
    text: str
    responses: dict[str, Schema]


def is_document(value: object) -> bool:
    root = Node("", value)
    return root.text("swagger").startswith("2") or root.text("openapi").startswith("3")


class DocumentReader:
    def __init__(self, root: Node, files: Files, schemas: Schemas) -> None:
        self._root, self._files, self._schemas = root, files, schemas
        self._is_swagger = bool(root.text("swagger"))
        self._is_modern = not self._is_swagger and root.text("openapi")[:3] not in ("3", "3.0")
        self.unread_paths: list[str] = []

    def hosts(self) -> set[str]:
        urls = [f"//{self._root.text('host')}"] if self._is_swagger else _urls(self._root)
        return {host.lower() for host, _ in map(_host_and_path, urls) if host}

    def bases(self, *nodes: Node) -> tuple[str, ...]:
        """The base paths, from the first node that has servers."""
        urls = next(filter(None, map(_urls, (*nodes, self._root))), [self._root.text("basePath")])
        return tuple(dict.fromkeys(path for _, path in map(_host_and_path, urls) if path))

    def key_names(self) -> set[str]:
        schemes = self._root.get("components").get("securitySchemes").members()
        schemes |= self._root.get("securityDefinitions").members()
        return {each.text("name") for each in schemes.values() if each.text("in") == "query"}

    def operations(self) -> Iterator[Described]:
        paths = self._files.followed(self._root.get("paths"))
        for path, given in sorted(paths.members().items()) if paths else ():
            if path.startswith("x-"):
                continue
            path = "/" + re.sub(r"[\s\x00-\x1f]", "%20", path.strip()).removeprefix("/")
            if (item := self._files.followed(given)) is None:
                self.unread_paths.append(path)
                continue
            for method, member in sorted((item.members() | given.members()).items()):
                if method.upper() in METHODS and isinstance(member.value, dict):
                    yield self._operation(method.upper(), path, item, member)

    def _operation(self, method: str, path: str, item: Node, given: Node) -> Described:
        unread: list[str] = []

        def followed(node: Node) -> Node:
            if (found := self._files.followed(node)) is None:
                unread.append(node.text("$ref"))
            return found or Node(node.file, None)

        node = followed(given)
        listed = [*item.get("parameters").elements(), *node.get("parameters").elements()]
        named = {(each.text("in"), each.text("name")): each for each in map(followed, listed)}
        body = (
            self._swagger_body(node, named)
            if self._is_swagger
            else self._body(followed(node.get("requestBody")))
        )
        responses = {
            status.upper(): self._response(self._files.followed(each))
            for status, each in sorted(node.get("responses").members().items())
            if not status.startswith("x-")
        }
        operation = Operation(
            name=f"{method} {path}",
            method=method,
            path=path,
            bases=self.bases(node, item),
            parameters=tuple(
                Parameter(
                    name=name, place=place, required=_is_required(each), value=self._value(each)
                )
                for (place, name), each in sorted(named.items(), key=lambda pair: pair[0])
                if place in _PLACES
            ),
            body=body,
            statuses=tuple(responses),
            unread=min(unread, default=None),
        )
        return Described(operation, _text(node, named), responses)

    def _schema(self, node: Node) -> Schema:
        return self._schemas.of(node, self._is_modern)

    def _value(self, parameter: Node) -> Schema:
        if self._is_swagger and parameter.get("schema").value is None:
            return self._schema(parameter)
        return self._schema(parameter.get("schema"))

    def _body(self, node: Node) -> Body | None:
        if not (content := node.get("content").members()):
            return None

        def schema(*kinds: str) -> Schema | None:
            fitting = [
                each for kind, each in sorted(content.items()) if any(k in kind for k in kinds)
            ]
            schemas = [self._schema(each.get("schema")) for each in fitting]
            if schemas and any(each != schemas[0] for each in schemas):
                return {"anyOf": schemas}
            return schemas[0] if schemas else None

        return Body(
            required=_is_required(node),
            json_value=schema("json", "*/*", "application/*"),
            form=schema(*_FORMS),
            media_types=tuple(sorted(content)),
        )

    def _swagger_body(self, node: Node, named: dict[tuple[str, str], Node]) -> Body | None:
        consumes = node.get("consumes").elements() or self._root.get("consumes").elements()
        kinds = tuple(sorted(str(each.value) for each in consumes))
        for (place, _), each in named.items():
            if place == "body":
                schema = self._schema(each.get("schema"))
                return Body(required=_is_required(each), json_value=schema, media_types=kinds)
        fields = {name: each for (place, name), each in named.items() if place == "formData"}
        required = sorted(name for name, each in fields.items() if _is_required(each))
        properties = {name: self._schema(fields[name]) for name in sorted(fields)}
        form = {"type": "object", "properties": properties, "required": required}
        return Body(required=bool(required), form=form, media_types=kinds) if fields else None

    def _response(self, node: Node | None) -> Schema:
        if node is None:
            return {}
        content = sorted(
            node.get("content").members().items(), key=lambda p: ("json" not in p[0], p[0])
        )
        return self._schema((content[0][1] if content else node).get("schema"))


def _is_required(node: Node) -> bool:
    return node.get("required").value is True


def _text(node: Node, named: dict[tuple[str, str], Node]) -> str:
    lines = [node.text("summary"), node.text("description")]
    lines += ["Deprecated."] if node.get("deprecated").value is True else []
    lines += sorted(
        f"{name}: {text}" for (_, name), each in named.items() if (text := each.text("description"))
    )
    lines += sorted(
        f"{status}: {text}"
        for status, each in node.get("responses").members().items()
        if (text := each.text("description"))
    )
    return "\n".join(dict.fromkeys(filter(None, map(str.strip, lines))))


def _urls(node: Node) -> list[str]:
    """The server URLs, with each variable replaced by its default and by each of its choices."""
    urls = []
    for server in node.get("servers").elements():
        choices = [
            [
                (name, each.text("default")),
                *((name, str(c.value)) for c in each.get("enum").elements()),
            ]
            for name, each in server.get("variables").members().items()
        ]
        for values in islice(product(*choices), _MOST_SERVERS):
            url = server.text("url")
            for name, value in values:
                url = url.replace(f"{{{name}}}", value)
            urls.append(url)
    return urls


def _host_and_path(url: str) -> tuple[str, str]:
    parts = _URL.match(url.strip())
    assert parts is not None
    path = parts["path"].removeprefix(".").strip("/")
    return parts["host"] or "", path and f"/{path}"
