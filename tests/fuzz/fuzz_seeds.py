"""Small valid files of each format, which use as much of it as the Hub reads."""

import datetime
import io
import json
import zipfile

import docx
import hub_documents as written
import openpyxl
import xlwt
from fuzz_mutations import zipped
from hub_reviews import MANUAL, case, mind_map, module, node

ROWS = [
    ["Cases of 10.6"],
    ["用例编号", "所属模块", "用例标题", "前置条件", "步骤", "预期", "优先级", "用例类型"],
    [
        "1",
        "/SLB/超时(#3)",
        "Add one",
        "Up",
        "1. `slb timeout 5`\n2. Show",
        "1. ok\n2. 正常",
        "1",
        "功能",
    ],
    ["2", "SLB", "Delete one", "", "Remove it", "It is gone", "P2", "Negative"],
    ["", "", "", "", "Show it", "Nothing", "", ""],
]
MAP = mind_map(
    module(1, case(1), case(2, priority=2, note="A note", image="a.png"), case(3, "Set option 1")),
    node("tc-p1: 添加", node("pc: Up"), node("step: `slb timeout 5`", "exp: 配置生效")),
    title="bug to case 900123",
)
MARKED = mind_map(
    node("M", node("A", node("Up", resource=["前置条件"]), node("Do", "ok"), resource=["用例"]))
)
MARKDOWN = """---
title: x
---
# Cases
## SLB
### tc: Add one
Precondition: up
**Steps:**
1. Run `slb timeout 5`
   - exp: ok
2. Show

Expected: it is shown
> quoted

```
code
```
| 标题 | 步骤 | 预期 |
|---|---|---|
| a | b | c |
"""
FREEMIND = """<map><node TEXT="Cases" ID="r"><node TEXT="Add one" ID="a"><icon BUILTIN="full-1"/>
<icon BUILTIN="idea"/><attribute NAME="k" VALUE="v"/><richcontent TYPE="NOTE"><html><body><p>A note
</p></body></html></richcontent><node><richcontent TYPE="NODE"><html><body><p>Do <img src="a"/></p>
</body></html></richcontent><node TEXT="ok"/></node></node></node></map>"""
OPML = """<opml><head><title>Cases</title></head><body>
<outline text="tc: Add &lt;b&gt;one&lt;/b&gt;"
priority="1" category="/a,b" _note="n" id="1"><outline text="Do"><outline title="ok" k="v"/>
</outline></outline><outline text="tc: Delete one"/></body></opml>"""
PAGE = """<html><head><title>A manual</title><style>p{}</style></head><body><h1>Timeout</h1>
<p>From <b>1</b> to 3600<br/>seconds</p><pre>a\n b</pre><table><tr><td>a</td><td>b</td></tr></table>
<h2>连接</h2><ul><li>重试三次</li></ul></body></html>"""
XMIND_8 = """<xmap-content xmlns="urn:xmind:xmap:xmlns:content:2.0"><sheet><topic id="r">
<title>Cases</title><children><topics type="attached"><topic id="a"><title>Add one</title>
<marker-refs><marker-ref marker-id="priority-1"/></marker-refs><labels><label>Negative</label>
</labels><notes><plain>Up</plain></notes><img/><children><topics type="attached"><topic><title>Do
</title></topic></topics></children></topic></topics><topics type="detached"><topic><title>Aside
</title></topic></topics></children></topic></sheet></xmap-content>"""
COMMENTS = '<comments><comment object-id="a"><content>Said</content></comment></comments>'
ZEN_CASE = {
    "id": "a",
    "title": "Add one",
    "markers": [{"markerId": "priority-1"}, {"markerId": "star"}],
    "labels": ["Negative"],
    "notes": {"plain": {"content": "Up"}},
    "comments": [{"content": "Said"}],
    "children": {"attached": [{"title": "Do", "children": {"attached": [{"title": "ok"}]}}]},
}
ZEN_ROOT = {"title": "Cases", "children": {"attached": [ZEN_CASE], "detached": [{"title": "x"}]}}
FEATURE = '''@smoke
Feature: Cases
  Background:
    Given it is up
  Rule: Timeouts
    @REQ-1
    Scenario Outline: Add one
      Why it matters
      When I set <n>
        """
        slb timeout 5
        """
      Then it is shown
        | n |
      Examples:
        | n |
        | 5 |
'''
RECORDS = """suite: SLB
cases:
- title: Add one
  tags: [a, "b"]
  steps: &shared
  - {action: Do, expected: [ok, ~]}
  - |
    Show
- <<: {priority: 1}
  name: Delete one
  steps: *shared
"""
JSON_CASES = """[{"name": "Add one", "suite": {"name": "SLB"}, "expected": ["ok"], "steps": ["Do"]},
{"fields": {"summary": "Delete",
"steps": [{"inline": {"description": "<p>Do</p>", "result": "ok"}}]}}]"""
XML_CASES = """<testsuite name="SLB"><testcase name="Add one">
<keywords><keyword name="a"/></keywords>
<steps><step><actions><![CDATA[<ol><li>Do</li></ol>]]></actions><expectedresults>ok</expectedresults>
</step></steps></testcase></testsuite>"""
ONE_CASE = """---
name: Add one
tags: [a, {b: c}]
---
## TC-1: Add one
**Priority:** High
| # | Action | Expected |
|---|---|---|
| 1 | Do<br>it | ok |

**Step 2**

Show
### Expected
1. ok
"""
SCRIPTS = """Name,Steps,suite_id,suite_parent_id,suite
Add,"Step 1: Do\nExpected result 1: ok",1,2,A
Show,"Given a\nWhen b\nThen c",2,,B
Delete,"[{""action"": ""Do"", ""result"": ""ok""}]"
"""
HUNK = "@@ -1,3 +1,3 @@ def f():\n a\n-b\n+c\n d\n\\ No newline at end of file\n"
DIFFS = (
    f"--- a/x.py\t2026-01-01\n+++ b/x.py\n{HUNK}",
    f"From {'a' * 40} Mon Sep 17 00:00:00 2001\nSubject: [PATCH 1/2] Mend\n\nWhy\n---\n"
    f"diff --git a/x.py b/x.py\nindex 1..2 100644\n--- a/x.py\n+++ b/x.py\n{HUNK}"
    'diff --git a/o "b/\\346\\226\\260"\nrename from o\nrename to "\\346\\226\\260"\n'
    "diff --git a/n b/n\nnew file mode 100644\n--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+new\n"
    "diff --git a/p b/p\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n-- \n2.43.0\n",
)


def _saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def _timeless(data, wanted):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist() if wanted(name)})


def _xlsx():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active.merge_cells("C4:C5")
    book.create_sheet("More").append([1.5, True, datetime.date(2026, 1, 2), datetime.time(3)])
    book["More"]["A1"].number_format = '[>9]#,##0.0,"k";[Red]# ?/?;0.0E+00%'
    return _timeless(_saved(book), lambda name: "theme" not in name and "docProps" not in name)


def _xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Cases")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, int(cell) if cell.isdigit() else cell)
    sheet.merge(6, 7, 0, 1)
    return _saved(book)


def _docx():
    document = docx.Document()
    document.add_heading("Timeout", 1)
    document.add_paragraph("From 1\tto 3600\nseconds")
    document.add_table(1, 2).cell(0, 0).text = "a"
    with zipfile.ZipFile(io.BytesIO(_saved(document))) as archive:
        body = archive.read("word/document.xml")
    style = '<w:style w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'
    styles = f'<w:styles xmlns:w="urn:w">{style}</w:styles>'
    return zipped({"word/document.xml": body, "word/styles.xml": styles})


def _rich_docx():
    half = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den/></m:f></m:oMath>"
    marks = '<w:r><w:footnoteReference w:id="1"/><w:sym w:font="Symbol" w:char="F0A3"/></w:r>'
    power = written.run("32", '<w:vertAlign w:val="superscript"/>')
    wide = written.cell("Cases", '<w:gridSpan w:val="2"/>')
    return written.docx(
        written.item(half + marks + power, 3, 1) + written.table([wide], *ROWS[1:]),
        numbering=written.numbering(("upperRoman", "%1"), ("chineseCounting", "%1.%2")),
        footnotes=f'<w:footnote w:id="1">{written.paragraph("A note")}</w:footnote>',
    )


def _delimited(separator):
    return "\n".join(separator.join(f'"{cell}"' for cell in row) for row in ROWS)


def _zen():
    return zipped({"content.json": json.dumps([{"rootTopic": ZEN_ROOT}]), "manifest.json": "{}"})


_FILES = {
    "km": lambda: [MAP, MARKED, json.dumps({"code": 1000, "msg": "", "data": MAP})],
    "json": lambda: ['{"a/b": [1, 2.5, null, {"c": true}], "d": "text"}', MAP, JSON_CASES],
    "xmind": lambda: [_zen(), zipped({"content.xml": XMIND_8, "comments.xml": COMMENTS})],
    "mm": lambda: [FREEMIND],
    "opml": lambda: [OPML],
    "xlsx": lambda: [_xlsx()],
    "xls": lambda: [_xls()],
    "ods": lambda: [written.ods("".join(written.ods_row(*row) for row in ROWS))],
    "pdf": lambda: [written.pdf(["From 1 to 3600 sec-", "onds", "1"], None, ["Retry", "3"])],
    "csv": lambda: [_delimited(","), f"sep=;\n{_delimited(';')}", SCRIPTS],
    "tsv": lambda: [_delimited("\t")],
    "html": lambda: [PAGE],
    "docx": lambda: [_docx(), _rich_docx()],
    "xml": lambda: [XMIND_8, PAGE, XML_CASES],
    "yaml": lambda: [RECORDS],
    "feature": lambda: [FEATURE],
    "zip": lambda: [zipped({"a/手册.md": MANUAL, "b.km": MAP, "c.xmind": _zen(), "d.km": "{"})],
    "md": lambda: [MARKDOWN, MANUAL, ONE_CASE],
    "txt": lambda: [MANUAL],
}
SUFFIXES = tuple(_FILES)


def files(suffix):
    return [each.encode() if isinstance(each, str) else each for each in _FILES[suffix]()]
