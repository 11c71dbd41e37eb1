"""What holds for the repository as a whole."""

import ast
import importlib
import pkgutil
import re
import string

import pytest
from hub_programs import ROOT

from circle_hub.hub import Hub
from circle_hub_contracts import Code, Messages, Term

CORE = [
    next((ROOT / name / "src").glob("circle_hub*"))
    for name in ("contracts", "hub-plugins", "hub-core")
]
PACKAGES = sorted(
    path for glob in ("*/src/circle_hub*", "packs-*/*/src/circle_hub*") for path in ROOT.glob(glob)
)
NAMES = re.compile(
    r"famx|famy|valkey|redis|zentao|openkm|\b(agile|plm|slb|case.review)\b", re.IGNORECASE
)
WITH_MESSAGES = [package for package in PACKAGES if (package / "messages").is_dir()]


def named_in(folder):
    files = (
        path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts
    )
    return {path.name for path in files if NAMES.search(path.read_text(errors="ignore"))}


def test_the_core_names_no_product_command_or_customer():
    assert [named_in(package) for package in CORE] == [set()] * 3
    assert named_in(ROOT / "packs-famx" / "src")


def fields(template):
    return {field for _, field, _, _ in string.Formatter().parse(template) if field}


@pytest.mark.parametrize("package", WITH_MESSAGES, ids=lambda path: path.name)
def test_every_message_has_both_languages_and_a_known_code(package):
    for key, entry in Messages(package.name).entries.items():
        assert set(entry) in ({"zh", "en"}, {"zh", "en", "code", "fix_zh", "fix_en"}), key
        # Chinese may add a label beside an English code, but may leave nothing out.
        assert fields(entry["zh"]) >= fields(entry["en"]), key
        if "code" in entry:
            assert fields(entry["fix_zh"]) == fields(entry["fix_en"]), key
            assert entry["code"] in tuple(Code) or "." in entry["code"], key


@pytest.mark.parametrize("package", WITH_MESSAGES, ids=lambda path: path.name)
def test_every_message_that_the_code_names_is_in_its_catalog(package):
    entries = Messages(package.name).entries
    for path in package.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text())):
            match call:
                case ast.Call(func=ast.Attribute(value=ast.Name(id="MESSAGES"), attr=method)):
                    key = call.args[method == "say"]
                    if isinstance(key, ast.Constant) and all(each.arg for each in call.keywords):
                        given = {each.arg for each in call.keywords}
                        wanted = set().union(*map(fields, entries[key.value].values()))
                        assert wanted <= given, (path.name, key.value)


def test_every_term_has_both_labels():
    for package in PACKAGES:
        for module in pkgutil.walk_packages([str(package)], f"{package.name}."):
            if module.name.endswith(("vocabulary", "codes")):
                importlib.import_module(module.name)
    terms = [term for kind in Term.__subclasses__() for term in kind]
    assert len(terms) > 50
    assert [term for term in terms if not (term.label.zh and term.label.en)] == []


MAY_CATCH_AN_OUTAGE = (
    # They show the error itself.
    *("cli/", "console/", "server/"),
    *(
        "hub.py",
        "tools/dispatch.py",
        "history/file_checks.py",
        "admin/doctor.py",
        "admin/schedule.py",
    ),
    # One pack's damaged objects must not take the others down: it is listed with the cause.
    "packs/registry.py",
    # It tidies up after an error that is logged already.
    "execution/executions.py",
)


def swallows_every_hub_error(node):
    match node:
        case ast.ExceptHandler(type=ast.expr() as caught, body=[*_, last]):
            return "HubError" in ast.unparse(caught) and not isinstance(last, ast.Raise)
        case ast.Call(func=called):
            return ast.unparse(called).endswith("suppress") and "HubError" in ast.unparse(node)
    return False


def test_only_an_entry_point_catches_a_failure_of_the_storage():
    """Elsewhere it would become a result. Catch `RecoverableError` instead."""
    catching = {
        path.relative_to(CORE[-1]).as_posix()
        for path in CORE[-1].rglob("*.py")
        if any(map(swallows_every_hub_error, ast.walk(ast.parse(path.read_text()))))
    }
    assert "tools/dispatch.py" in catching
    assert [name for name in catching if not name.startswith(MAY_CATCH_AN_OUTAGE)] == []


def reaches_inside(source):
    """It imports the Hub, or uses a part of the one that a test's support opens in process."""
    parts = {name for name in vars(Hub) if not name.startswith("_")} | {"admin", "operator"}
    used = set(re.findall(r"(?<![\w.\"-])(?:hub|served|workshop|first|second)\.(\w+)\b", source))
    return bool(re.search(r"(from|import) circle_hub\b", source) or used & {"install", *parts})


def test_the_acceptance_tests_use_only_the_command_line_mcp_and_the_console():
    assert reaches_inside("hub.runs.get(run)") and reaches_inside("from circle_hub.hub import Hub")
    tests = (ROOT / "tests" / "acceptance").glob("test_*.py")
    assert [path.name for path in tests if reaches_inside(path.read_text())] == []
