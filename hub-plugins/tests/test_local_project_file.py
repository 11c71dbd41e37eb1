import subprocess
import sys
from pathlib import Path

import pytest

from circle_hub_contracts import HubError
from circle_hub_plugins.local import project_file_for

WHOLE = """\
product = "shop"
build = "2.1"
sources = [
  "docs/spec.md",
]

[parameters]
rule = "depth"
depth = 2
"""


def written(folder, text):
    (folder / "circle-hub.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / "cases" / "cart.csv"


def test_the_nearest_file_above_the_target_is_taken(tmp_path):
    target = written(tmp_path, WHOLE)
    assert project_file_for(target).project.product == "shop"
    assert project_file_for(target).sources == [tmp_path / "docs/spec.md"]
    target.parent.mkdir()
    written(target.parent, '\ufeffproduct = "till"\r\n')
    assert project_file_for(target).project.product == "till"
    assert project_file_for(target.parent).project.product == "till"


def test_with_no_file_the_flags_stand_alone(tmp_path):
    project = project_file_for(tmp_path).with_flags(build="3", parameters={"depth": 1})
    assert (project.product, project.build, project.parameters) == (None, "3", {"depth": 1})


def test_flags_win(tmp_path):
    file = project_file_for(written(tmp_path, WHOLE))
    project = file.with_flags(build="3", sources=[Path("a.md")], parameters={"depth": 4})
    assert (project.product, project.build, project.sources) == ("shop", "3", ["a.md"])
    assert project.parameters == {"rule": "depth", "depth": 4}
    assert file.with_flags(product="till").build is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (WHOLE.replace("build", "biuld"), "circle-hub.toml:2: there is no key named biuld"),
        (WHOLE.replace('"2.1"', "2.10"), "circle-hub.toml:2: build is wrong"),
        (WHOLE.replace('"docs/spec.md"', "3"), "circle-hub.toml:3: sources.0 is wrong"),
        (WHOLE.replace("[parameters]", "[parameter]"), "circle-hub.toml:7: there is no key"),
        (WHOLE + "since = 2024-01-01", "circle-hub.toml:10: parameters.since"),
        (WHOLE.replace('"depth"', "depth"), "line 8"),
        (WHOLE.replace("docs/", "../"), "circle-hub.toml:3: the source ../spec.md is not inside"),
        ('product = "商店"'.encode("gb18030"), "can't be read"),
    ],
)
def test_what_is_wrong_is_refused_with_its_line(tmp_path, text, said):
    with pytest.raises(HubError) as caught:
        project_file_for(written(tmp_path, text))
    assert caught.value.code == "SETTINGS_INVALID"
    assert said in caught.value.problems[0].message.en


def test_a_worker_does_not_import_it():
    code = "import sys, circle_hub_plugins.worker.serve; print(sorted(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "circle_hub_plugins.worker" in loaded
    assert "circle_hub_plugins.local" not in loaded
