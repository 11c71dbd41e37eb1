"""An annotated file is still the author's own, and reads back as the same cases."""

import re
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest
from hub_checks import checked_bytes
from hub_programs import SHARED_DATA
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from circle_hub_demo.play import SAMPLES


def checked(site, name, data, **parameters):
    body = checked_bytes(site, site.operator, name, data, **parameters)
    assert body["errors"] == []
    return body


def annotated(site, body, kind):
    return site.history.report_file(site.operator, body["run"], kind).data


def meaning(body):
    cases = [{k: v for k, v in item.items() if k not in ("id", "ref")} for item in body["items"]]
    return cases, sorted(each["code"] for each in body["facts"] if each["state"] == "violated")


def edited(data, part, change):
    source = ZipFile(BytesIO(data))
    with ZipFile(file := BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(name, change(source.read(name)) if name == part else source.read(name))
    return file.getvalue()


def authors_workbook():
    book, file = openpyxl.Workbook(), BytesIO()
    sheet = book.active
    sheet.title = "Cases"
    sheet.append(["Title", "Steps", "Expected", "Share", "Twice"])
    sheet.append(["Pay by card", "Press Pay", "It is paid", 0.15, "=D2*2"])
    sheet.append(["Pay by cash", "Press Cash", None, 0.5])
    sheet["D2"].number_format = sheet["D3"].number_format = "0%"
    sheet["E1"].font, sheet["E1"].fill = Font(italic=True), PatternFill("solid", fgColor="00AA55")
    sheet.column_dimensions["B"].width, sheet.freeze_panes = 61, "B2"
    sheet.column_dimensions.group("E", "Z")
    sheet.add_data_validation(DataValidation("list", '"a,b"', sqref="A2:A9"))
    chart = BarChart()
    chart.add_data(Reference(sheet, 4, 2, 4, 3))
    book.create_sheet("TargetMap").add_chart(chart)
    book.save(file)

    def with_its_value(xml):
        return re.sub(rb"(<f>D2\*2</f>)<v ?/?>(</v>)?", rb"\1<v>0.3</v>", xml)

    return edited(file.getvalue(), "xl/worksheets/sheet1.xml", with_its_value)


def test_the_annotated_workbook_is_the_authors_own(site):
    own = authors_workbook()
    first = checked(site, "plan.xlsx", own)
    copy = annotated(site, first, "xlsx")
    sheet = openpyxl.load_workbook(BytesIO(copy))["Cases"]
    assert (sheet["E2"].value, sheet["D2"].value, sheet["D2"].number_format) == (
        "=D2*2",
        0.15,
        "0%",
    )
    assert (sheet.column_dimensions["B"].width, sheet.freeze_panes) == (61, "B2")
    assert len(sheet.data_validations.dataValidation) == 1
    assert (sheet["F1"].value, sheet["F1"].fill.fgColor.rgb) == ("Hub finding", "0000AA55")
    assert (sheet["F2"].value, "no expected result" in sheet["H3"].value) == (None, True)
    ranges = sorted((each.min, each.max) for each in sheet.column_dimensions.values())
    assert ranges == [(2, 2), *((n, n) for n in range(5, 10)), (10, 26)]
    assert openpyxl.load_workbook(BytesIO(copy), data_only=True)["Cases"]["E2"].value == 0.3
    chart = "xl/charts/chart1.xml"
    assert ZipFile(BytesIO(copy)).read(chart) == ZipFile(BytesIO(own)).read(chart)
    assert meaning(checked(site, "copy.xlsx", copy)) == meaning(first)


def test_a_mended_copy_loses_its_old_remarks(site):
    copy = annotated(site, checked(site, "plan.xlsx", authors_workbook()), "xlsx")
    book, mended = openpyxl.load_workbook(BytesIO(copy)), BytesIO()
    book["Cases"]["C3"], book["Cases"]["C2"] = "Change is given", None
    book.save(mended)
    again = annotated(site, checked(site, "plan.xlsx", mended.getvalue()), "xlsx")
    sheet = openpyxl.load_workbook(BytesIO(again))["Cases"]
    assert [cell.value for cell in sheet[1]].count("Hub finding") == 1
    assert (bool(sheet["F2"].value), sheet["F3"].value, sheet["H3"].value) == (True, None, None)


def test_a_workbook_whose_cells_do_not_say_where_they_stand(site):
    def bare(xml):
        return re.sub(rb'(<c|<row) r="\w+"', rb"\1", xml)

    book, file = openpyxl.Workbook(), BytesIO()
    for row in (["Title", "Steps", "Expected"], ["Pay", "Press Pay"]):
        book.active.append(row)
    book.save(file)
    own = edited(file.getvalue(), "xl/worksheets/sheet1.xml", bare)
    copy = annotated(site, checked(site, "a.xlsx", own), "xlsx")
    header, row = openpyxl.load_workbook(BytesIO(copy)).active.values
    assert (header[3], row[:3], row[4]) == ("Hub finding", ("Pay", "Press Pay", None), "minor")


MAPS = [*SAMPLES.glob("*.km"), *SAMPLES.glob("*.xmind"), *SHARED_DATA.glob("maps/*")]


@pytest.mark.parametrize(
    "path", [m for m in MAPS if "unmarked" not in m.name], ids=lambda m: m.name
)
def test_an_annotated_map_reads_back_with_the_same_cases_and_faults(site, path):
    first = checked(site, path.name, path.read_bytes())
    kinds = ("xmind",) if path.name == "xmind8-template.xmind" else ("xmind", "km")
    for kind in kinds:  # KityMinder has no place for a second sheet's root.
        assert meaning(checked(site, f"a.{kind}", annotated(site, first, kind))) == meaning(first)
