"""One small change to an input. Most keep its outer form, so that they reach the inner code."""

import io
import json
import re
import zipfile
import zlib
from copy import deepcopy

from lxml import etree

NUMBERS = ("0", "-1", "1", "007", "1.5", "1e999", "65536", str(2**31), str(2**64), "9" * 5000, "²٣")
WORDS = (
    *NUMBERS,
    *"\0\n\r\t \"'`\\/|,;:#%&=<>[]{}()*_-+.@~?$",
    *("", "\r\n", "\x1f", "\x85", "\u2028", "\ufeff", "\ufdd0", "\uffff", "\u3000", "e\u0301"),
    *("İ", "ß", "😀", "用例", "预期：", "步骤：", "tc:", "1. ", "- ", "# ", "> ", "```", "---\n"),
    *("%00", "%ff", "%ed%a0%80", "../", "//[", "{0}", "%s", "&#0;", "&x;", "<!--", "<![CDATA["),
    *("<b>", "</p>", "<br>", "\\ud800", "\\u0000", "null", "NaN", "a" * 5000),
)
VALUES = (
    None,
    True,
    False,
    0,
    -1,
    1.5,
    2**53,
    2**70,
    1e308,
    "",
    [],
    {},
    [[]],
    [None],
    [{}],
    {"": 0},
)
_LARGEST = 200_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError)


def text(chance, given):
    pieces = re.findall(r"\w+|\s+|.", given, re.DOTALL) if chance.random() < 0.7 else None
    pieces = pieces or given.splitlines(keepends=True) or [""]
    at = chance.randrange(len(pieces))
    some = pieces[at : at + chance.choice((1, 1, 2, 3, 8))]
    match chance.randrange(9):
        case 0:
            del pieces[at : at + len(some)]
        case 1:
            del pieces[at:]
        case 2:
            pieces.insert(chance.randrange(len(pieces)), "".join(some))
        case 3 | 4:
            pieces.insert(at, chance.choice(WORDS))
        case 5:
            pieces[at] = chance.choice((chance.choice(WORDS), chance.choice(pieces)))
        case 6:
            digits = [n for n, each in enumerate(pieces) if each.isdigit()]
            pieces[chance.choice(digits or [at])] = chance.choice(NUMBERS)
        case 7:
            pieces[at] = pieces[at].swapcase()
        case 8:
            # Long runs are what shows a pattern or a loop that takes quadratic time.
            unit = chance.choice(("".join(some), chance.choice(WORDS))) or " "
            pieces.insert(at, unit * (_size(chance) // len(unit) + 1))
    return "".join(pieces)


def _size(chance):
    return chance.choices((10, 300, 5_000, _LARGEST), (8, 6, 3, 1))[0]


def binary(chance, data):
    at = chance.randrange(len(data) + 1)
    match chance.randrange(5):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[at + chance.randint(1, 16) :]
        case 2:
            return data[:at] + chance.randbytes(chance.randint(1, 4)) + data[at:]
    new = chance.choice((b"\0", b"\xff", b"\xff" * 4, b"\xff\xff\xff\x7f", chance.randbytes(1)))
    return data[:at] + new + data[at + len(new) :]


def text_file(chance, data):
    if chance.random() < 0.1:
        return binary(chance, data)
    encoding = chance.choices(("utf-8", "utf-16", "gb18030"), (18, 1, 1))[0]
    return text(chance, data.decode(errors="replace")).encode(encoding)


def value(chance, given):
    """Of JSON: a part is replaced, removed, renamed, repeated or nested."""
    holder = [deepcopy(given)]
    slots = [(holder, 0)]
    for parent, key in slots:
        if isinstance(inner := parent[key], dict | list) and len(slots) < 2_000:
            slots += [(inner, k) for k in (inner if isinstance(inner, dict) else range(len(inner)))]
    parent, key = chance.choice(slots[1:] or slots)
    old, (other, other_key) = parent[key], chance.choice(slots)
    match chance.randrange(10):
        case 0 if parent is not holder:
            del parent[key]
        case 1 if isinstance(parent, dict):
            parent[text(chance, key)] = parent.pop(key)
        case 2:
            parent[key] = deepcopy(other[other_key])
        case 3 if isinstance(parent, list) and parent is not holder:
            parent[key:key] = [deepcopy(old) for _ in range(_size(chance) // len(ascii(old)) + 1)]
        case 4 if len(ascii(given)) < 5_000 and ascii(given).count("[[[[") == 0:
            for _ in range(chance.choice((1, 1, 3, 70))):
                parent[key] = [parent[key]]
        case 5 | 6 | 7 | 8 if isinstance(old, str):
            parent[key] = old + "\ud800" if chance.random() < 0.03 else text(chance, old)
        case _:
            parent[key] = deepcopy(chance.choice(chance.choice((VALUES, VALUES, WORDS))))
    return holder[0]


def json_file(chance, data):
    try:
        if chance.random() < 0.8:
            return json.dumps(value(chance, json.loads(data))).encode()
    except (ValueError, RecursionError):
        pass
    return text_file(chance, data)


def xml_file(chance, data):
    try:
        if chance.random() < 0.7:
            root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
            _change_element(chance, list(root.iter(etree.Element)))
            return etree.tostring(root, encoding="utf-8")
    except (etree.XMLSyntaxError, ValueError):
        pass
    return text_file(chance, data)


def _change_element(chance, elements):
    element, other = chance.choice(elements), chance.choice(elements)
    parent, names = element.getparent(), element.keys()
    match chance.randrange(10):
        case 0 if parent is not None:
            parent.remove(element)
        case 1:
            other.append(deepcopy(element))
        case 2:
            element.tag = other.tag
        case 3:
            for _ in range(chance.choice((1, 5, 100, 240, 1500))):
                element = etree.SubElement(element, element.tag, dict(element.items()[:1]))
        case 4 if names:
            del element.attrib[chance.choice(names)]
        case 5 | 6 | 7 | 8 if names:
            name = chance.choice(names)
            element.set(name, text(chance, element.get(name)))
        case _:
            element.text = text(chance, element.text or "")


def zip_file(chance, data):
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
    except _DAMAGE:
        members = {}
    if not members or chance.random() < 0.15:
        return binary(chance, data)
    (name,) = chance.choices(list(members), [len(each) ** 0.5 + 1 for each in members.values()])
    match chance.randrange(15):
        case 0:
            del members[name]
        case 1:
            members[text(chance, name)[:300] or "a"] = members.pop(name)
        case _:
            members[name] = any_file(chance, members[name])
    return zipped(members)


def any_file(chance, data):
    if data.startswith(b"PK"):
        return zip_file(chance, data)
    if data.startswith(b"{") and data.endswith(b"}\n") and b"}\n{" in data:
        lines = data.splitlines()
        at = chance.randrange(len(lines))
        return b"\n".join([*lines[:at], json_file(chance, lines[at]), *lines[at + 1 :], b""])
    by_start = {b"{": json_file, b"[": json_file, b"<": xml_file, b"\xd0": binary}
    return by_start.get(data[:1], text_file)(chance, data)


def zipped(members):
    """With no time in it, so that one seed always gives the same bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def one_of(*mutations):
    """For a tuple: one member is changed, by the mutation at its place. `None` leaves it."""

    def mutated(chance, given):
        at = chance.choice([at for at, each in enumerate(mutations) if each])
        return (*given[:at], mutations[at](chance, given[at]), *given[at + 1 :])

    return mutated
