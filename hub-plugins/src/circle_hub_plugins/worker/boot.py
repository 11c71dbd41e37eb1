"""The worker's first script. It runs under `python -I -S`, so it starts with Python alone.

Modules outside site-packages are found by name rather than through `sys.path`: the folder around
a pack, which may be a whole checkout, then needn't be readable.
"""

import gc
import json
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path


class NamedModules:
    """An import finder for top-level modules whose places are known."""

    def __init__(self, places: dict[str, str]) -> None:
        self._places = places

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._places:
            return None
        place = Path(self._places[name])
        if not place.is_dir():
            return spec_from_file_location(name, place)
        if (place / "__init__.py").is_file():
            return spec_from_file_location(name, place / "__init__.py")
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [str(place)]
        return namespace


def main(places_json: str, reply_descriptor: str) -> None:
    gc.disable()  # Imports create little garbage. The worker collects it between calls.
    of_python, finders = [*sys.path], [*sys.meta_path]

    def import_from(site_folders: Iterable[str], modules: dict[str, str]) -> None:
        sys.path[:] = [*of_python, *site_folders]
        sys.meta_path[:] = [NamedModules(modules), *finders]

    import_from(*json.loads(places_json))
    from circle_hub_plugins.worker.serve import serve

    serve(import_from, int(reply_descriptor))


if __name__ == "__main__":
    main(*sys.argv[1:])
