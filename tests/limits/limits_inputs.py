"""Inputs of an exact size."""

import io
import json
import zipfile

from hub_documents import ods, repeated

MIB = 1 << 20


def zipped(members):
    """A member is its bytes, or a number of blanks."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            with archive.open(name, "w") as member:
                if isinstance(content, int):
                    for at in range(0, content, MIB):
                        member.write(b" " * min(MIB, content - at))
                else:
                    member.write(content.encode() if isinstance(content, str) else content)
    return file.getvalue()


def prose(size):
    line = (
        b"The timeout of a connection takes a value from 1 to 3600 seconds, and is 300 at first.\n"
    )
    return (line * (size // len(line) + 1))[:size]


def sheet(rows):
    """An xlsx with this XML as its sheet's rows."""
    related = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    return zipped(
        {
            "_rels/.rels": f'<Relationships><Relationship Id="a" Type="{related}/officeDocument" '
            'Target="xl/workbook.xml"/></Relationships>',
            "xl/workbook.xml": f'<workbook xmlns:r="{related}"><sheets>'
            '<sheet name="a" sheetId="1" r:id="s"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f'<Relationships><Relationship Id="s" '
            f'Type="{related}/worksheet" Target="worksheets/a.xml"/></Relationships>',
            "xl/worksheets/a.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }
    )


def _listed(unit, count):
    return (f"{unit}," * count)[:-1]


def _zen(count):
    topics = _listed('{"title":"a"}', count - 1)
    return zipped({"content.json": f'[{{"rootTopic":{{"children":{{"attached":[{topics}]}}}}}}]'})


def _classic(count):
    topics = f"<topic><children><topics>{'<topic/>' * (count - 1)}</topics></children></topic>"
    return zipped({"content.xml": f"<x><sheet>{topics}</sheet></x>"})


WITH_NODES = {
    "a.km": lambda n: f'{{"root":{{"data":{{}},"children":[{_listed("{}", n - 1)}]}}}}',
    "a.json": lambda n: f"[{_listed('[]', n - 1)}]",
    "zen.xmind": _zen,
    "classic.xmind": _classic,
    "a.mm": lambda n: f"<map><node>{'<node/>' * (n - 1)}</node></map>",
    "a.opml": lambda n: f"<opml><body>{'<outline/>' * (n - 1)}</body></opml>",
    "a.xml": lambda n: f"<a>{'<a/>' * (n - 1)}</a>",
    "a.csv": lambda n: "a,b\n" * n,
    "a.xlsx": lambda n: sheet("<row><c><v>1</v></c></row>" * n),
    "a.ods": lambda n: ods(repeated(rows=n)),
    "a.md": lambda n: "- a\n" * n,
    "a.yaml": lambda n: "- a\n" * (n - 1),
    "a.feature": lambda n: "Feature: a\n" + "Scenario: a\n" * (n - 1),
    "a.txt": lambda n: "# a\n" * n,
    "a.html": lambda n: "<h1>a</h1>" * n,
}


def deep_map(depth):
    """Its one case has its result at this depth."""
    topic = {"data": {"text": "A case", "resource": ["Functional"]}}
    topic["children"] = [{"data": {"text": "It is shown"}}]
    for level in range(depth - 1):
        topic = {"data": {"text": f"Level {level}"}, "children": [topic]}
    return json.dumps({"root": topic})
