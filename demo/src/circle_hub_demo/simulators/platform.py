"""The agile platform and the PLM service, which share a host and a login."""

import hashlib
import json
import secrets
import time
from base64 import b64encode
from typing import Any
from urllib.parse import parse_qs, urlsplit

from .invented import invented_tree
from .serving import Logged, Response, Simulator

SUCCESS, WRONG_PASSWORD, NOT_FOUND = 1000, 1005, 1004
_ROOTS_A_PAGE = 10
_DATES = ("2026-06-{day:02} 09:30:00", "2026/6/{day} 09:30:00", "2026-06-{day:02}T09:30:00")


class Platform(Simulator):
    """Every reply is HTTP 200 with `{code, msg, data}`."""

    def __init__(self, username: str, password: str, *, digest_as_hex: bool = False) -> None:
        super().__init__()
        self.username, self.password, self.digest_as_hex = username, password, digest_as_hex
        self.tokens: set[str] = set()
        """The valid tokens. Clear the set to make them all expire."""
        self.expired_code = 1002
        self.token_seconds = 30 * 86400
        self.roots = [{"id": n, "label": f"其他产品 {n}"} for n in range(1, 22)]
        self.roots += [{"id": 22, "label": "FAMX"}, {"id": 23, "label": "FAMY"}]
        self.trees = {22: invented_tree(1, 1, 100_000), 23: invented_tree(2, 10, 200_000)}
        self.documents: dict[int, str] = {}
        self.tickets: dict[str, dict[int, dict[str, object]]] = {"bug": {}, "story": {}}
        self.edits = 0
        """How often the route that writes was reached."""

    @property
    def sent_password(self) -> str:
        digest = hashlib.sha512(self.password.encode())
        return b64encode(
            digest.hexdigest().encode() if self.digest_as_hex else digest.digest()
        ).decode()

    def add_document(self, number: int, text: str) -> None:
        """Add a document to the first module of the product's second root."""
        self.documents[number] = text
        module = self.trees[23][0]["children"][0]["children"][0]["children"][0]
        title = json.loads(text)["root"]["data"]["text"]
        module["children"].append({"label": title, "id": number, "cases": 1, "children": []})

    def add_ticket(self, kind: str, number: int, title: str, html: str) -> None:
        self.tickets[kind][number] = {
            "id": str(number) if number % 2 else number,
            "title": title,
            "status": "resolved" if kind == "bug" else "active",
            "openedDate": _DATES[number % 3].format(day=5),
            "steps" if kind == "bug" else "spec": html,
        }

    def answer(self, request: Logged) -> Response:
        body = json.loads(request.body or b"{}")
        if request.path.startswith("/plmquery/testtask/edit"):
            self.edits += 1
            return _envelope(None)
        if (request.method, request.path) == ("POST", "/oauth/login/"):
            return self._log_in(body)
        if request.headers.get("authorization") not in self.tokens:
            return _envelope(None, self.expired_code, "登录已过期")
        data = self._read(request, body)
        return _envelope(None, NOT_FOUND, "不存在") if data is None else _envelope(data)

    def _log_in(self, body: Any) -> Response:
        if (body.get("username"), body.get("password")) != (self.username, self.sent_password):
            return _envelope(None, WRONG_PASSWORD, "用户名或密码错误")
        token = secrets.token_urlsafe(24)
        self.tokens.add(token)
        return _envelope({"token": token, "expire": int(time.time()) + self.token_seconds})

    def _read(self, request: Logged, body: Any) -> object:
        match request.method, request.path.strip("/").split("/"):
            case "POST", ["agile", "get_root_node"]:
                page = self.roots[(body["page"] - 1) * _ROOTS_A_PAGE :] or self.roots
                return {"total": len(self.roots), "data": page[:_ROOTS_A_PAGE]}
            case "POST", ["agile", "get_child_node_task"]:
                return self.trees.get(body["id"], [])
            case "POST", ["agile", "get_case_data"]:
                return self.documents.get(body["id"]) or self._invented_document(body["id"])
            case "GET", ["plmquery", "product", "all"]:
                return [{"id": 1, "name": "FAMX"}, {"id": "2", "name": "FAMY"}]
            case "GET", ["plmquery", "build"]:
                product = parse_qs(urlsplit(request.target).query).get("product")
                return [_build(n) for n in range(1, 1_101)] if product == ["1"] else []
            case "POST", ["plmquery", "bug" | "story" as kind, "detail"]:
                known = self.tickets[kind]
                return [known[int(each)] for each in body[f"{kind}_ids"] if int(each) in known]
        return None

    def _invented_document(self, number: object) -> str | None:
        nodes = [node for tree in self.trees.values() for node in tree]
        for node in nodes:
            nodes += node["children"]
            if node["id"] == number and not node["children"]:
                result = {"data": {"text": "配置生效"}}
                case = {
                    "data": {"text": "添加配置", "resource": ["Functional"]},
                    "children": [result],
                }
                return json.dumps({"root": {"data": {"text": node["label"]}, "children": [case]}})
        return None


def _build(number: int) -> dict[str, object]:
    return {
        "id": str(number) if number % 2 else number,
        "name": f"Rel_FAMX_10_{number % 8}_0_{number}",
        "date": _DATES[number % 3].format(day=1 + number % 28),
    }


def _envelope(data: object, code: int = SUCCESS, message: str = "成功") -> Response:
    return Response.json({"code": code, "msg": message, "data": data})
