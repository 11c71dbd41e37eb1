from .binding import Binder, SourceRequest, as_target
from .error_list import ErrorList
from .footprints import Footprints, Observations
from .originals import BoundSource, Original, Originals, add_source, file_name, unstored
from .queries import PackQueries
from .trackers import Trackers

__all__ = [
    "Binder",
    "BoundSource",
    "ErrorList",
    "Footprints",
    "Observations",
    "Original",
    "Originals",
    "PackQueries",
    "SourceRequest",
    "Trackers",
    "add_source",
    "as_target",
    "file_name",
    "unstored",
]
