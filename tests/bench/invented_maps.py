"""Seeded maps of any size, as their editors save them."""

import io
import json
import random
import zipfile
from xml.sax.saxutils import escape

WORDS = [
    "配置",
    "连接",
    "超时",
    "会话",
    "健康检查",
    "证书",
    "策略",
    "日志",
    "重启",
    "同步",
    "pool",
    "member",
    "timeout",
    "vlan",
    "route",
    "show",
]


def _cases(count, seed):
    """Modules of 25 cases, each case with a title and two steps that have a result."""
    chance = random.Random(seed)

    def text(size):
        return f"{' '.join(chance.choices(WORDS, k=size))} {chance.randrange(10**6)}"

    return [
        (
            text(2),
            [(text(5), [(text(6), text(4)) for _ in range(2)]) for _ in range(min(25, count - at))],
        )
        for at in range(0, count, 25)
    ]


def kityminder(count, seed):
    """The team's shape: a tagged case with its results below it."""
    chance = random.Random(seed)

    def node(text, children=(), **data):
        ids = {"id": f"{chance.getrandbits(48):012x}", "created": 1_700_000_000_000}
        return {"data": {**ids, "text": text, **data}, "children": list(children)}

    def case(title, steps):
        return node(
            title, [node(result) for _, result in steps], priority=2, resource=["Functional"]
        )

    modules = [node(name, [case(*each) for each in cases]) for name, cases in _cases(count, seed)]
    root = {"root": node(f"Map {seed}", modules)}
    return json.dumps(root, ensure_ascii=False, separators=(",", ":")).encode()


def xmind8(count, seed):
    chance = random.Random(seed)

    def topic(text, children=(), marks=""):
        below = f'<children><topics type="attached">{"".join(children)}</topics></children>'
        title = f"<title>{escape(text)}</title>"
        name = f"{chance.getrandbits(104):026x}"
        return f'<topic id="{name}">{title}{marks}{below * bool(children)}</topic>'

    def case(title, steps):
        marks = '<marker-refs><marker-ref marker-id="priority-2"/></marker-refs>'
        return topic(title, [topic(step, [topic(result)]) for step, result in steps], marks)

    root = topic(
        "Product",
        [topic(name, [case(*each) for each in cases]) for name, cases in _cases(count, seed)],
    )
    content = (
        '<?xml version="1.0" encoding="UTF-8"?>'
        '<xmap-content xmlns="urn:xmind:xmap:xmlns:content:2.0" version="2.0">'
        f'<sheet id="s">{root}<title>Sheet</title></sheet></xmap-content>'
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", content)
    return file.getvalue()
