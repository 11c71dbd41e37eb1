"""Build names and command trees, through the pack's hooks."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub_contracts import BuildFile, HubError, ValueType
from circle_hub_pack_famx import hub_file_under, hub_name_build, hub_produce, samples

SMALL = samples.invent(seed=1, count=60)


def produce(data, **table):
    data = data.encode() if isinstance(data, str) else data
    return hub_produce((BuildFile(name="tree.xml", data=data),), table)


def commands(produced):
    return {entry.key: entry.command for entry in produced.entries}


def tree(items):
    return f'<commands>\n<scope>\n<menu name="net">\n{items}\n</menu>\n</scope>\n</commands>\n'


def only_usage(arg, **table):
    produced = produce(
        tree(f'<item name="x"><arguments><arg name="a" {arg}/></arguments></item>'), **table
    )
    return commands(produced)["net x"].usages[0].removeprefix("net x ")


@pytest.mark.parametrize(
    ("name", "line", "order"),
    [
        ("Rel_FAMX_10_6_0_179", "10.6", (10, 6, 0, 179)),
        ("Beta_FAMY_10_7_1_101", "10.7", (10, 7, 1, 101)),
        ("Rel_FAMX-KV2_10_6_2_8_4_129", "10.6", (10, 6, 2, 8, 4, 129)),
    ],
)
def test_a_builds_name_gives_its_line_and_its_numbers(name, line, order):
    read = hub_name_build(name, {})
    assert (read.line, read.order) == (line, order)


def test_the_two_names_of_the_product_give_twins_and_a_platform_another_build():
    names = ("Rel_FAMX_10_6_2_17", "rel_famy_10_6_2_017", "Rel_FAMX-KV2_10_6_2_17")
    first, second, third = (hub_name_build(name, {}) for name in names)
    assert (first.key, first.twin) == (second.twin, second.key)
    assert len({first.key, second.key, third.key, third.twin}) == 4
    assert hub_name_build("9.1.0", {}) is None and hub_name_build("Rel_FAMZ_1_2", {}) is None


def test_the_table_can_give_builds_another_line():
    table = {"line.10.6.2": "10.6-lts"}
    assert hub_name_build("Rel_FAMX_10_6_2_17", table).line == "10.6-lts"
    assert hub_name_build("Rel_FAMX_10_6_20_1", table).line == "10.6"


def test_files_are_told_apart():
    names = ("command_tree-Rel_FAMX_10_6_0_179.XML", "docs/CLI_cn.md", "design/a.md")
    assert [hub_file_under(name).producer for name in names] == ["catalog", "manual", "design"]
    assert hub_file_under("docs.json") is None


@pytest.mark.parametrize(
    ("arg", "shown"),
    [
        ('type="U16"', "<a:0..65535>"),
        ('type="U32" limit="1-100" optional="YES" default_value="5"', "[<a:1..100,default=5>]"),
        ('type="STRING" limit="on|off" optional="NO"', "<a:on|off>"),
        ('type="XSTRING" length="16"', "<a:length<=16>"),
        ('type="IPADDR"', "<a:ip>"),
        ('type="DOTTEDIP"', "<a:ipv4>"),
        ('type="IPMASK"', "<a:netmask>"),
        ('type="PORT"', "<a:?>"),
        ('type="U16" limit="1..5"', "<a:?>"),
        ('type="U16" limit="0|10-20"', "<a:?>"),
        ('type="STRING" limit="1-5"', "<a:?>"),
        ('type="STRING" length="1-32"', "<a:?>"),
        ('type="U16" optional="maybe"', "<a:?>"),
    ],
)
def test_a_spelling_is_read_by_the_table_and_any_other_is_not_understood(arg, shown):
    assert only_usage(arg) == shown


def test_an_admin_can_extend_the_table():
    table = {"type.PORT": "U16", "optional.Y": "YES"}
    assert only_usage('type="PORT" optional="Y"', **table) == "[<a:0..65535>]"


def test_one_path_keeps_all_its_argument_lists():
    items = (
        '<item name="x"><arguments/><arguments><arg name="a" type="STRING"/></arguments></item>'
        '<item name="x"><arguments><arg name="b" type="IPADDR"/></arguments></item>'
    )
    assert commands(produce(tree(items)))["net x"].usages == ("net x", "net x <a>", "net x <b:ip>")


@pytest.mark.parametrize(
    "attributes",
    [
        'name="x" help="say "hello" twice"',
        'help="say "hello"" name="x"',
        'name="x" help="a 5" disk"',
        'name="x" help="as in name="other" here"',
        'name="x" help="one" help="two"',
        'name="x" help="a" stray func="f"',
        'name="x" help="a"func="f"',
        'help="not closed name="x"',
        'name="x" help="a < b && <arg> c"',
        'name="x" help="maps "a"->"b""',
        'name="x" help="to a "b"> c"',
        'name="x" help="two\nlines "quoted""',
    ],
)
def test_a_damaged_help_string_loses_no_command_and_is_reported(attributes):
    arguments = '<arguments><arg name="a" help="the "a"" type="U16" limit="1-9"/></arguments>'
    produced = produce(tree(f'<item {attributes}>{arguments}</item>\n<item name="after"/>'))
    found = {name: command.usages for name, command in commands(produced).items()}
    assert found == {"net x": ("net x <a:1..9>",), "net after": ("net after",)}
    assert "line 4" in produced.repairs[0].en and len(produced.repairs) == 2


def test_a_repair_that_could_be_read_in_two_ways_refutes_no_line():
    arg = '<arg name="a" type="U16" help="such as limit="1-5" here"/>'
    assert not commands(produce(tree(f'<item name="x">{arg}</item>')))["net x"].complete


@settings(derandomize=True, deadline=None)
@given(st.text("ab =&'\"中/;", max_size=20))
def test_no_help_string_changes_what_commands_there_are(text):
    items = f'<item name="x" help="{text}">\n<arg name="a" type="U16"/>\n</item>\n<item name="y"/>'
    found = commands(produce(tree(items)))
    assert list(found) == ["net x", "net y"]
    assert found["net x"].signatures[0].parts[0].type is ValueType.INTEGER


def test_a_damaged_tree_of_full_size_gives_every_command():
    invented = samples.invent(seed=2)
    produced = produce(samples.command_tree(invented, stray_every=100))
    assert set(commands(produced)) == {each.name for each in invented}
    assert (len(invented), len(produced.repairs)) == (3800, 38)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_tree_is_the_same_however_it_was_saved(encoding):
    text = samples.command_tree(SMALL).decode().replace("Configure", "配置")
    resaved = text.replace("\n", "\r\n").replace("<scope", "<!-- built today --><scope")
    assert produce(resaved.encode(encoding)) == produce(text)


@pytest.mark.parametrize("stray_every", [0, 3])
def test_a_tree_that_is_cut_off_anywhere_is_refused(stray_every):
    data = samples.command_tree(SMALL, stray_every)
    for end in [*range(60, len(data), 397), len(data) - 3]:
        with pytest.raises(HubError, match=r"CATALOG_REFUSED.*truncated"):
            produce(data[:end])


@pytest.mark.parametrize(
    "text", ["", "<project><item name='x'/></project>", '{"get": {}}', "<commands/>"]
)
def test_a_file_that_is_no_tree_of_this_product_is_refused(text):
    with pytest.raises(HubError, match="CATALOG_REFUSED"):
        produce(text)


def test_the_generator_follows_its_seed():
    assert samples.invent(1, 60) == SMALL != samples.invent(2, 60)
    assert len(set(samples.evolve(SMALL, seed=3, share=0.1)) - set(SMALL)) == 4
    assert b"\0" in samples.manual(SMALL, 30_000)
