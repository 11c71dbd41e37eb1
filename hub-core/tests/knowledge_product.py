"""An invented product. Each line of its catalog is a command and the highest value it takes."""

import pytest
from packs_on_path import write_pack

from circle_hub.packs import Packs
from circle_hub.settings import Settings

BODY = """
from circle_hub_plugins import section_entries

@hookimpl
def hub_manifest():
    builds, files = Text.plain("v1.2.3"), Text.plain("*.cmds")
    product = Product(names=("Gizmo", "Gadget"), builds=builds, files=files)
    return Manifest(name="gizmo", kind="product", title=Text.plain("Gizmo"), product=product)

@hookimpl
def hub_name_build(name):
    numbers = name.lstrip("vV").split(".")
    if len(numbers) == 3 and all(map(str.isdigit, numbers)):
        return BuildName(key=".".join(numbers), line=".".join(numbers[:2]), order=numbers)

@hookimpl
def hub_file_under(name):
    if name.endswith(".md"):
        return Filing(producer="manual", part=name, is_document=True)
    return Filing(producer="catalog") if name.endswith(".cmds") else None

@hookimpl
def hub_produce(files, settings):
    if files[0].document:
        return Produced(entries=section_entries(files[0].document, files[0].name))
    *lines, end = [line.split() for line in files[0].data.decode().splitlines() if line]
    if end != ["END"]:
        cut = Text.plain("It is cut off.")
        raise HubError(Problem(code="CATALOG_REFUSED", message=cut, fix=cut))
    def entry(*words):
        value = Value(name="n", type="integer", lowest=settings.get("lowest", 1), highest=words[-1])
        return Entry.defining(Command(path=words[:-1], signatures=[Signature(parts=[value])]))
    return Produced(entries=[entry(*words) for words in lines], syntax=LineSyntax())
"""


def catalog_file(*lines):
    return {"all.cmds": "\n".join((*lines, "END"))}


@pytest.fixture(scope="module")
def gizmo_packs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gizmo")
    write_pack(folder, "gizmo", BODY)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        packs = Packs(Settings(data=folder / "data"))
        yield packs
        packs.close()
