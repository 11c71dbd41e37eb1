"""What the process that commands are forked from does once, so that no command repeats it."""

import gc
import pkgutil
from contextlib import suppress
from importlib import import_module

import circle_hub
from circle_hub_contracts import Shape

LIBRARIES = ("alembic.command", "psycopg", "jsonschema", "openpyxl", "circle_hub_demo")
DIALECTS = ("sqlalchemy.dialects.sqlite", "sqlalchemy.dialects.postgresql")
OUTSIDE_A_COMMAND = ("__main__", "migrations")


def built(shape):
    with suppress(NameError):
        shape.model_rebuild()
    for each in shape.__subclasses__():
        built(each)


own = (each.name for each in pkgutil.walk_packages(circle_hub.__path__, "circle_hub."))
for name in (*LIBRARIES, *DIALECTS, *own):
    if not any(each in name for each in OUTSIDE_A_COMMAND):
        import_module(name)
built(Shape)
gc.freeze()
