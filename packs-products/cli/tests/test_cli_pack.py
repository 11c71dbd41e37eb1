"""Help texts, man pages and synopses."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import circle_hub_pack_cli as cli
from circle_hub_contracts import BuildFile, StepText

HELP = """\
Usage: packer [OPTION]... [FILE]...
Packs files. Its --secret option is for experts.

  -k, --keep             keep the files
  -o, --output=FILE      write to FILE
      --[no-]colour      colour the messages
      --log[=WHEN]       keep a log
      --mode {fast,slow} how to pack
  -l, --level <1-9>      how hard to try
      --cookie <data|file> send cookies
"""
MAN = r""".TH PACKER 1
.SH NAME
packer \- packs files
.SH SYNOPSIS
.B packer
.RI [ OPTION ]...
.SH OPTIONS
.TP
.BR \-k ", " \-\-keep
Keep the files.
.IP "\fB\-o\fR, \fB\-\-output\fR=\fIFILE\fR"
Write to FILE.
"""
TOOL = """\
Usage: tool [OPTIONS] COMMAND [ARGS]...

Options:
  --verbose  Say more.

Commands:
  build  Build it.
  clean  Clean up.
"""
BUILD = "Usage: tool build [OPTIONS]\n\nOptions:\n  --jobs INTEGER  At once.  [1<=x<=8]\n"
LIST = """\
# Timeouts
set timeout <1-3600> [force]    Sets the idle timeout
set mode {active|standby}
[no] shutdown
ip route A.B.C.D <gateway> [metric <1-255>]
show version
"""


def produced(settings=None, **files):
    data = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    assert not any(cli.hub_file_under(name, each).is_document for name, each in data.items())
    given_files = tuple(BuildFile(name=name, data=each) for name, each in data.items())
    return cli.hub_produce(given_files, settings or {})


def said(catalog, line):
    (found,) = cli.hub_resolve(catalog.definition.encode(), (line,))
    return f"{found.status.value} {found.reason.value}" if found.reason else found.status.value


CATALOG = produced(help=HELP, tool=TOOL, build=BUILD)
ANSWERS = {
    "valid": [
        "packer -ko out a b",
        "$ sudo /usr/bin/packer --output=-x --no-colour --log --log=now -l9 -- --a",
        "cat a | packer --mode fast --cookie c > b 2>&1  # --not-an-option",
        "tool --verbose build --jobs 8",
        "tool clean",
    ],
    "invalid extra_argument": ["packer -kz", "packer a --kepe", "ls | packer -z", "tool build -z"],
    "invalid missing_argument": ["packer -o", "packer --level"],
    "invalid bad_value": ["packer --mode medium", "packer -l high"],
    "invalid out_of_range": ["packer --level=10", "tool build --jobs 9"],
    "invalid no_such_command": ["tool biuld"],
    "unknown abbreviation": ["packer --kee", "packer --mode f"],
    "unknown placeholder": ["packer -l <level>", "packer [options] a", "packer -o 'a"],
    "unknown catalog_incomplete": [
        "ls -l",
        "packer -5",
        "packer --secret",
        "packer --no-keep",
        "tool clean --all",
        "tool build --verbose",
    ],
}


@pytest.mark.parametrize("expected", ANSWERS)
def test_each_line_gets_its_answer(expected):
    found = {line: said(CATALOG, line) for line in ANSWERS[expected]}
    assert {line: each for line, each in found.items() if each != expected} == {}


@pytest.mark.parametrize(
    "files",
    [
        {"packer.1": MAN},
        {"packer.1.gz": gzip.compress(MAN.encode())},
        {"help.txt": HELP.replace("\n", "\r\n").encode("utf-16")},
        {
            "man.txt": "SYNOPSIS\n   packer [OPTION]\n\n"
            "OPTIONS\n   -\b-k\bk\n   -o FILE\n      Write.\n"
        },
    ],
    ids=["roff", "gzipped", "saved by PowerShell", "rendered"],
)
def test_a_help_is_read_however_it_was_saved(files):
    catalog = produced(**files)
    lines = ("packer -k -o -z", "packer -z", "packer -o")
    assert [said(catalog, line).split()[0] for line in lines] == ["valid", "invalid", "invalid"]


@pytest.mark.parametrize(
    "tag",
    [
        r"\fB\-p\fP\fInum\fP  or  \fB\*=strip\fP\fB=\fP\fInum\fP",
        r"\-p\fInum\fP or \-\-strip=\fInum\fP",
        r"\fB\-p\fR\fInum\fR, \fB\*(Dsstrip=\fR\fInum\fR",
        ".BI \\-p num\n.TQ\n.BI \\*[dashes]strip= num",
    ],
)
def test_a_man_page_may_define_strings_and_set_a_value_right_after_its_letter(tag):
    strings = ".ds = \\-\\^\\-\n.ds Ds \\-\\-\n.ds dashes --\n.ds n packer\n"
    page = MAN.replace(".B packer", r"\fB\*n\fP")
    catalog = produced(page=f"{strings}{page}.TP\n{tag}\nStrip a prefix.\n")
    lines = ("packer -p1", "packer -kp 1", "packer --strip=1", "packer --strap=1", "packer -n")
    assert [said(catalog, line).split()[0] for line in lines] == ["valid"] * 3 + ["invalid"] * 2


def test_an_option_after_the_line_for_a_file_of_options_is_read():
    catalog = produced(help=f"{HELP}  @FILE       read options from FILE\n  -Qy, -Qn    ignored\n")
    assert said(catalog, "packer -Qy") == "valid"


@pytest.mark.parametrize(
    "line", ['See "packer -hh" or packer.txt for more help.', "  --v8-options  print V8 options"]
)
def test_a_help_that_points_to_a_longer_one_refutes_no_option(line):
    assert said(produced(help=f"{HELP}{line}\n"), "packer -z") == "unknown catalog_incomplete"


def test_a_program_with_words_after_one_dash_may_still_join_letters():
    text = "Usage: dump [options]\n  -b  bits\n  -w  wide\n  -c cols  columns\n  -plain  bare\n"
    catalog, lines = produced(help=text), ("dump -bw", "dump -c8", "dump -bz", "dump -plane")
    assert [said(catalog, line).split()[0] for line in lines] == ["unknown"] * 2 + ["invalid"] * 2


@pytest.mark.parametrize(("name", "expected"), [("cipher", "unknown"), ("number", "invalid")])
def test_an_option_whose_name_is_in_italics_stands_for_many(name, expected):
    catalog = produced(page=f'{MAN}.IP "\\fB\\-\\f(BI{name}\\fB\\fR" 4\nAny that is supported.\n')
    assert said(catalog, "packer -des3").split()[0] == expected


def test_a_help_that_may_be_incomplete_refutes_no_option():
    partial = produced(help=f'{HELP}\nFor all options use "--help all".\n')
    assert said(partial, "packer -z") == "unknown catalog_incomplete" and partial.repairs
    told = produced({"unlisted.packer": "-z"}, help=HELP)
    assert [said(told, f"packer {each}").split()[0] for each in ("-z", "-y")] == [
        "unknown",
        "invalid",
    ]
    unlisted = produced(help="usage: vcs [-v] <command> [<args>]\n")
    assert said(unlisted, "vcs comit") == "unknown catalog_incomplete"


def test_synopses_become_signatures_which_the_hub_matches():
    catalog = produced(**{"commands.txt": LIST})
    assert {usage for each in catalog.entries for usage in each.command.usages} == {
        "set timeout <number:1..3600> [force]",
        "set mode (active | standby)",
        "shutdown",
        "no shutdown",
        "ip route <address:ipv4> <gateway> [metric <number:1..255>]",
        "show version",
    }
    assert catalog.complete
    assert cli.hub_resolve(catalog.definition.encode(), ("set timeout 5",)) == (None,)


def test_a_synopsis_that_cannot_be_read_is_named_and_leaves_its_command_in_doubt():
    catalog = produced(**{"commands.txt": f"{LIST}set timeout {{never\n"})
    assert "Line 7 of commands.txt" in catalog.repairs[0].en and not catalog.complete
    assert {each.key for each in catalog.entries if not each.command.complete} == {
        "set timeout",
        "set mode",
    }


def test_prose_is_a_manual():
    text = b"The appliance has two modes.\nUse set mode {active|standby} to choose one.\n"
    assert cli.hub_file_under("guide.txt", text).is_document


def test_only_the_products_commands_in_backticks_are_found(pack):
    definition = produced(help=HELP, **{"commands.txt": LIST}).definition.encode()
    text = (
        "As `admin`, run `ls -l`, `sw1# set timeout 0` and `shwo version`; set mode to `standby`."
        "\n```sh\npacker -z \\\n a\n```"
    )
    found = pack("cli").call(
        "hub_find_commands", definition=definition, steps=(StepText(text=text),)
    )
    assert [each.line for each in found] == ["sw1# set timeout 0", "shwo version", "packer -z   a"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.permutations(["-k", "-o -z", "--log", "a", "--mode=slow"]), st.integers(0, 12))
def test_the_order_of_options_changes_nothing(pieces, level):
    line = " ".join(["packer", *pieces[:2], f"-l {level}", *pieces[2:]])
    assert said(CATALOG, line) == ("valid" if 1 <= level <= 9 else "invalid out_of_range")


@pytest.mark.parametrize("line", ["set mode{}x", "set mode <a{}b>", "{}set mode <1-9>"])
def test_a_long_run_of_blanks_holds_up_no_list(line):
    catalog = produced(**{"commands.txt": f"{LIST}{line.format(' ' * 200_000)}\n"})
    assert "show version" in {each.key for each in catalog.entries}
