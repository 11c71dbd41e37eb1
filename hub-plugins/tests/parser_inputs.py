"""Short ways to call the built-in parsers."""

import io
import zipfile

import pytest

from circle_hub_contracts import Document, HubError, Limits
from circle_hub_plugins.parsers import hub_parse, media_type_of


def parsed(name, data, **limits):
    """The document as the core gets it: through JSON, and validated."""
    data = data.encode() if isinstance(data, str) else data
    document = hub_parse(data, media_type_of(name), name, Limits(**limits))
    return Document.model_validate_json(document.model_dump_json())


def refusal(name, data, **limits):
    with pytest.raises(HubError) as caught:
        parsed(name, data, **limits)
    problem = caught.value.problems[0]
    return f"{problem.code} {problem.message.en} {problem.fix.en}"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
