"""A run's file: its report, or the map that it made."""

from dataclasses import replace

from circle_hub_contracts import Document

from ..exports import Dossier, Export, ReportFormat, dossier_of, export, formats_for
from ..exports.chart import chart_of
from ..runs import Caller, Engine, run_for
from . import history

_MAPS = (ReportFormat.KITYMINDER, ReportFormat.XMIND)


def download(engine: Engine, caller: Caller, run_id: str, kind: str) -> Export:
    if kind.strip().lower() not in _MAPS:
        return history.report_file(engine, caller, run_id, kind)
    run = run_for(engine, caller.user, run_id, None)
    return export(_as_made(dossier_of(run, caller.language)), kind)


def formats(dossier: Dossier) -> list[ReportFormat]:
    return formats_for(_as_made(dossier))


def _as_made(dossier: Dossier) -> Dossier:
    if dossier.report.outline is None:
        return dossier
    document = Document(media_type="", outline=dossier.report.outline)
    chart = chart_of(dossier.name, document, dossier.items)
    return replace(dossier, document=document, chart=chart, notes=())
