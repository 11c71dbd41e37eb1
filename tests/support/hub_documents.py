"""Small PDF, Word and OpenDocument files, written piece by piece."""

import io
import re
import zipfile
from xml.sax.saxutils import escape

from circle_hub_contracts import Document, HubError, Limits
from circle_hub_plugins.parsers import hub_parse, media_type_of

_OPEN = "urn:oasis:names:tc:opendocument:xmlns"
_OFFICE = "http://schemas.openxmlformats.org"
_SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q "
_FONT = (
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
    "/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>>>"
)
_CHINESE_FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts["
    "<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
)


def parsed(name, data, **limits):
    """The document as the core gets it: through JSON, and validated."""
    document = hub_parse(data, media_type_of(name), name, Limits(**limits))
    return Document.model_validate_json(document.model_dump_json())


def refusal(name, data, **limits):
    try:
        parsed(name, data, **limits)
    except HubError as error:
        problem = error.problems[0]
        return f"{problem.code} {problem.message.en} {problem.fix.en}"
    raise AssertionError(f"{name} was read")


def _zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def printed(text, level):
    """The operators that print a line. `ﬁ` is one glyph."""
    text = text.replace("ﬁ", "\x01")
    font, data = ("F", text.encode()) if text.isascii() else ("C", text.encode("utf-16-be"))
    return f"BT /{font} 12 Tf 72 {level} Td <{data.hex()}> Tj ET "


def pdf(*pages, head="", foot="", catalog="", trailer=""):
    """A page is its lines, its operators, or `None` for a scan. `{}` in `foot` is its number."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]"
        f"/Resources<</Font<</F{_FONT}/C{_CHINESE_FONT}>>>>>>",
    ]
    for number, page in enumerate(pages, 1):
        if isinstance(page, list):
            page = "".join(printed(line, 600 - 14 * at) for at, line in enumerate(page))
        drawn = printed(head, 760) + (_SCAN if page is None else page)
        drawn += printed(foot.format(number), 30)
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    pieces, offsets, size = ["%PDF-1.4\n"], [], 9
    for number, each in enumerate(objects, 1):
        offsets.append(f"{size:010} 00000 n \n")
        pieces.append(f"{number} 0 obj\n{each}\nendobj\n")
        size += len(pieces[-1])
    count = len(objects) + 1
    end = f"trailer<</Size {count}/Root 1 0 R{trailer}>>\nstartxref\n{size}\n%%EOF\n"
    return "".join([*pieces, f"xref\n0 {count}\n0000000000 65535 f \n", *offsets, end]).encode()


def deflated_pdf(packed):
    """One page, whose operators are these bytes once they are unpacked."""
    stream = b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(packed), packed)
    return re.sub(rb"(?s)<</Length.*endstream", lambda _: stream, pdf(""))


def ods_row(*cells):
    texts = ("".join(f"<x:p>{escape(line)}</x:p>" for line in cell.splitlines()) for cell in cells)
    inner = "".join(f"<t:table-cell>{text}</t:table-cell>" for text in texts)
    return f"<t:table-row>{inner}</t:table-row>"


def repeated(text="a", rows=1, columns=1):
    cell = f'<t:table-cell t:number-columns-repeated="{columns}"><x:p>{text}</x:p></t:table-cell>'
    return f'<t:table-row t:number-rows-repeated="{rows}">{cell}</t:table-row>'


def ods(rows, **members):
    """One sheet with this XML as its rows. The prefixes are `o`ffice, `t`able and te`x`t."""
    content = (
        f'<o:document-content xmlns:o="{_OPEN}:office:1.0" xmlns:t="{_OPEN}:table:1.0" '
        f'xmlns:x="{_OPEN}:text:1.0"><o:body><o:spreadsheet><t:table t:name="Cases">{rows}'
        "</t:table></o:spreadsheet></o:body></o:document-content>"
    )
    return _zipped({"content.xml": content} | members)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(content, properties=""):
    """`content` is XML or plain text."""
    inner = content if content.startswith("<") else run(content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{inner}</w:p>"


def cell(content, properties=""):
    inner = content if content.startswith("<") else "".join(map(paragraph, content.split("\n")))
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{inner}</w:tc>"


def table(*rows):
    """A cell is its XML or its text."""
    cells = ("".join(c if c.startswith("<w:tc>") else cell(c) for c in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{each}</w:tr>' for each in cells)}</w:tbl>"


def item(text, number=1, level=0):
    numbered = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
    return paragraph(text, numbered)


def numbering(*levels):
    """Of a form and a pattern for each level. List 2 continues list 1, and list 3 starts again."""
    defined = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for at, (form, pattern) in enumerate(levels)
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    return f'<w:abstractNum w:abstractNumId="0">{defined}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="0"/>{override}</w:num>'
        for number, override in enumerate(("", "", again), 1)
    )


def docx(body, main="word/document.xml", **parts):
    """`parts` are the insides of `styles`, `numbering`, `footnotes` and `endnotes`."""
    spaces = (
        f'xmlns:w="{_OFFICE}/wordprocessingml/2006/main" '
        f'xmlns:m="{_OFFICE}/officeDocument/2006/math"'
    )

    def relationships(targets):
        listed = "".join(
            f'<Relationship Id="{kind}" Target="{target}" '
            f'Type="{_OFFICE}/officeDocument/2006/relationships/{kind}"/>'
            for kind, target in targets.items()
        )
        space = f"{_OFFICE}/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{listed}</Relationships>'

    folder, _, name = main.rpartition("/")
    return _zipped(
        {
            "_rels/.rels": relationships({"officeDocument": main}),
            main: f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
            f"{folder}/_rels/{name}.rels": relationships({kind: f"{kind}2.xml" for kind in parts}),
        }
        | {
            f"{folder}/{kind}2.xml": f"<w:{kind} {spaces}>{inner}</w:{kind}>"
            for kind, inner in parts.items()
        }
    )
