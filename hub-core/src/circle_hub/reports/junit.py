"""The run as JUnit XML, for a build server: each item passes, fails or is skipped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, fromstring, indent, tostring

from circle_hub_contracts import Partition

from .controls import for_xml, xml_characters
from .report_data import Note, ReportData
from .target_map import item_title


def junit(report_data: ReportData) -> bytes:
    items, chart = report_data.items, report_data.chart
    on_items: dict[int, list[Note]] = {}
    elsewhere: dict[int, list[Note]] = {}
    remarks: dict[int | None, str] = {}
    for note in report_data.notes:
        item = None if note.position is None else items.holding(note.position)
        if note.is_fault and item is not None and item in report_data.partitions:
            on_items.setdefault(item, []).append(note)
        elif note.is_fault:
            elsewhere.setdefault(note.node, []).append(note)
        else:
            remarks.setdefault(item, f": {note.annotation.text}")
    suites = Element("testsuites", name=report_data.task)
    suite = SubElement(suites, "testsuite", name=report_data.report.title)
    properties = SubElement(suite, "properties")
    about = {
        "run": report_data.standing.run,
        "state": report_data.standing.state.value,
        "reading": report_data.reading or "-",
    }
    for name, value in about.items():
        SubElement(properties, "property", name=name, value=value)
    for named in report_data.extensions:
        SubElement(properties, "property", name="extension", value=named)
    for item, partition in report_data.partitions.items():
        name = item_title(items, item) or items.ids[item]
        entry = _entry(
            suite, report_data, chart.node_at(items.firsts[item]), name, on_items.get(item)
        )
        if item not in on_items and partition is not Partition.DELIVERED:
            why = partition.label.to(report_data.language) + remarks.get(item, "")
            SubElement(entry, "skipped", message=why)
    for node, notes in sorted(elsewhere.items()):
        _entry(suite, report_data, node, chart.outline.texts[node], notes)
    for name, cause in report_data.failed_extensions.items():
        entry = SubElement(suite, "testcase", classname=report_data.name, name=name)
        SubElement(entry, "error", message=cause)
    _number_namesakes(suite.findall("testcase"))
    counts = {
        "tests": str(len(suite.findall("testcase"))),
        "failures": str(len(on_items) + len(elsewhere)),
        "errors": str(len(report_data.failed_extensions)),
    }
    suites.attrib |= counts
    suite.attrib |= counts | {"skipped": str(len(suite.findall("testcase/skipped")))}
    return _written(suites)


def joined_junit(files: Sequence[bytes], unreadable: Mapping[str, str]) -> bytes:
    suites, *others = [*map(fromstring, files)] or [Element("testsuites")]
    suites.extend(suite for each in others for suite in each)
    for path, cause in unreadable.items():
        suite = SubElement(suites, "testsuite", name=path, tests="1", failures="0", errors="1")
        SubElement(SubElement(suite, "testcase", classname=path, name=path), "error", message=cause)
    for count in ("tests", "failures", "errors"):
        suites.set(count, str(sum(int(suite.attrib[count]) for suite in suites)))
    return _written(suites)


def _written(suites: Element) -> bytes:
    indent(suites)
    text = for_xml(tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _number_namesakes(entries: list[Element]) -> None:
    """Build servers show only the first of the entries that share a name."""
    names = [xml_characters(entry.attrib["name"]) for entry in entries]
    taken, seen = set(names), Counter[str]()
    for entry, name in zip(entries, names, strict=True):
        seen[name] += 1
        if seen[name] > 1:
            while (numbered := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            taken.add(numbered)
            entry.set("name", numbered)


def _entry(
    suite: Element, report_data: ReportData, node: int, name: str, notes: list[Note] | None
) -> Element:
    outline = report_data.chart.outline
    path = " / ".join(outline.texts[each] for each in outline.ancestors(node))
    entry = SubElement(suite, "testcase", classname=path or report_data.name, name=name)
    if notes:
        message = "; ".join(note.annotation.label for note in notes)
        failure = SubElement(entry, "failure", message=message, type=notes[0].annotation.code)
        failure.text = "\n\n".join(f"{n.annotation.label}\n{report_data.in_full(n)}" for n in notes)
    return entry
