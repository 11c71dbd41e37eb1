"""The report as one HTML file, which works offline."""

import base64
import hashlib
from pathlib import Path

from .branches import Branches
from .report_data import ReportData
from .templating import ASSETS, rendered

_TEMPLATE = Path(__file__).with_name("templates") / "offline.html"


def offline_page(report_data: ReportData) -> bytes:
    style = _asset("base.css") + _asset("map.css")
    licence = f"/* d3-hierarchy\n{_asset('d3-hierarchy.LICENSE')}*/\n"
    script = licence + _asset("d3-hierarchy.min.js") + _asset("map.js") + _asset("notes.js")
    policy = (
        f"default-src 'none'; style-src {_hashed(style)}; script-src {_hashed(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return rendered(
        _TEMPLATE,
        report_data.language,
        report_data=report_data,
        opening=Branches(report_data).opening(everything=True),
        style=style,
        script=script,
        policy=policy,
    )


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _hashed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
