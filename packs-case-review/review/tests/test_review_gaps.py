import pytest
from review_inputs import DOCUMENT_ID, km, node, projected

from circle_hub_pack_famx.template import TEMPLATE

TITLES = {
    "add": "添加一个虚拟服务",
    "delete": "DELETE a pool",
    "modify": "修改端口",
    "query": "Query the state",
    "show_at_maximum": "满配下的输出",
    "no_and_clear": "执行no命令",
    "operation_log": "The operation  log has a line",
    "audit_log": "审计日志有记录",
    "configuration_sync": "Configuration sync to the peer",
    "save_and_restore": "Clear configuration and reboot",
    "upgrade": "从旧版本升级",
    "security": "ＳＥＣＵＲＩＴＹ of the port",
    "database": "数据库中有记录",
}
TYPES = ("Configuration", "Integration", "Compatibility", "Functional", "Negative", "Stress")
CASES = {name: node(title, "ok", id=name, resource=["x"]) for name, title in TITLES.items()}
CASES |= {name: node("An address", "ok", id=name, resource=[name]) for name in TYPES}


def coverage(*children, coverage_table=TEMPLATE):
    facts = projected(km(*children), coverage_table=coverage_table).facts
    (fact,) = (each for each in facts if each.code == "case-review.coverage")
    assert fact.state == "satisfied"
    return fact.data


def test_each_case_makes_its_category_present_in_any_order():
    whole = {"present": {name: [f"{DOCUMENT_ID}:{name}"] for name in TEMPLATE}, "missing": []}
    assert coverage(*CASES.values()) == coverage(*reversed(CASES.values())) == whole


@pytest.mark.parametrize("name", CASES)
def test_a_category_without_its_cases_is_missing(name):
    assert coverage(*(case for each, case in CASES.items() if each != name))["missing"] == [name]


def test_a_path_counts_and_a_parameter_replaces_the_table():
    table = {"backup": ["备份", "a.b"], "dress": ["dress"], "none": []}
    assert coverage(node("备份", CASES["Stress"]), coverage_table=table) == {
        "present": {"backup": [f"{DOCUMENT_ID}:Stress"]},
        "missing": ["dress", "none"],
    }
