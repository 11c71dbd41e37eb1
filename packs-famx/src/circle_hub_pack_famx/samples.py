"""Invented command trees and manuals with the structure and size of real ones, from a seed."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from xml.sax.saxutils import quoteattr

FULL_SIZE = 3_800
MANUAL_BYTES = 2_700_000

_AREAS = "slb ssl http dns ha nat route vlan log snmp acl qos cache gslb ipv6 system".split()  # noqa: SIM905
_THINGS = (  # noqa: SIM905
    "real virtual group policy health persist rewrite pool zone peer link monitor session "
    "profile filter tunnel record server client queue"
).split()
_SETTINGS = (  # noqa: SIM905
    "enable disable weight interval retries limit port address mask mode name method threshold "
    "priority bind unbind backup warmup idle burst quota owner label source target"
).split()
_NOUNS = "连接 会话 后台服务 虚拟服务 健康检查 证书 缓存 路由 接口 报文 策略 日志 地址池".split()  # noqa: SIM905
_VERBS = "转发 丢弃 重试 记录 同步 校验 释放 重建 统计 限制".split()  # noqa: SIM905
_WHEN = "超时 重启 切换 配置变更 链路中断 达到上限 认证失败".split()  # noqa: SIM905


@dataclass(frozen=True)
class Arg:
    name: str
    type: str
    limit: str = ""
    length: str = ""
    optional: str = "NO"
    example: str = ""
    """A valid value for the argument."""


@dataclass(frozen=True)
class Sample:
    path: tuple[str, ...]
    overloads: tuple[tuple[Arg, ...], ...]
    help: str

    @property
    def name(self) -> str:
        return " ".join(self.path)

    def examples(self) -> list[str]:
        """A valid line for each overload."""
        return [" ".join((*self.path, *(arg.example for arg in each))) for each in self.overloads]


TIMEOUT = Sample(
    ("slb", "timeout"),
    ((Arg("seconds", "U16", "1-3600", example="300"),),),
    "Set the idle timeout of connections",
)
"""Every invented tree has it, so that examples can name a command."""


def invent(seed: int, count: int = FULL_SIZE) -> list[Sample]:
    chance = random.Random(seed)
    samples = {TIMEOUT.path: TIMEOUT}
    while len(samples) < count:
        sample = _sample(chance)
        samples.setdefault(sample.path, sample)
    return sorted(samples.values(), key=lambda each: each.path)


def evolve(samples: Sequence[Sample], seed: int, share: float = 0.01) -> list[Sample]:
    """The next build: `share` of the commands differ, a third each removed, added, changed."""
    chance = random.Random(seed)
    by_path = {each.path: each for each in samples}
    third = max(1, round(len(samples) * share / 3))
    touched = chance.sample([each for each in samples if each != TIMEOUT], 2 * third)
    while len(by_path) < len(samples) + third:
        sample = _sample(chance)
        by_path.setdefault(sample.path, sample)
    for sample in touched[:third]:
        del by_path[sample.path]
    for sample in touched[third:]:
        added = Arg(f"level{seed}", "U16", f"1-{chance.randint(2, 99)}", "", "YES", "1")
        overloads = ((*sample.overloads[0], added), *sample.overloads[1:])
        by_path[sample.path] = replace(sample, overloads=overloads)
    return sorted(by_path.values(), key=lambda each: each.path)


def command_tree(samples: Sequence[Sample], stray_every: int = 0) -> bytes:
    """The tree as XML. One help string in `stray_every` gets stray quotes or attributes."""
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<commands>", '<scope type="global">']
    damaged = {each.path for each in samples[::stray_every]} if stray_every else set()
    _write_menu(lines, samples, 0, damaged)
    return "\n".join([*lines, "</scope>", "</commands>", ""]).encode()


def manual(samples: Sequence[Sample], size: int = MANUAL_BYTES) -> bytes:
    """A chapter for each area and a section for each command, with NUL bytes as real ones have."""
    lines = ["# FAMX 命令行手册", "", "## 前言", "", "本手册说明各命令的用法。\0", ""]
    share = size // len(samples)
    for area, members in groupby(samples, key=lambda each: each.path[0]):
        lines += [f"## {area.upper()} 配置", ""]
        for sample in members:
            lines += _section(sample, share)
    return "\n".join(lines).encode()


def _sample(chance: random.Random) -> Sample:
    menus = [chance.choice(_AREAS), *chance.sample(_THINGS, chance.choice((1, 1, 2)))]
    path = (*chance.choice(((), (), ("show",), ("no",))), *menus, chance.choice(_SETTINGS))
    overloads = tuple(
        tuple(_arg(chance, index, index == count - 1 > 0) for index in range(count))
        for count in chance.sample((0, 1, 2, 3), chance.choice((1, 1, 1, 1, 1, 2)))
    )
    return Sample(path, overloads, f"Configure the {path[-1]} of a {path[-2]}")


def _arg(chance: random.Random, index: int, is_optional: bool) -> Arg:
    highest = chance.choice((10, 255, 3600, 65535))
    kind = chance.choice(
        (
            Arg("name", "STRING", length=str(chance.choice((16, 32, 64))), example="web1"),
            Arg("text", "XSTRING", length="128", example='"two words"'),
            Arg("value", "U16", f"1-{highest}", example=str(highest)),
            Arg("count", "U32", example="100000"),
            Arg("state", "STRING", "on|off", example="on"),
            Arg("ip", "IPADDR", example="192.0.2.10"),
            Arg("gateway", "DOTTEDIP", example="192.0.2.1"),
            Arg("netmask", "IPMASK", example="255.255.255.0"),
        )
    )
    return replace(kind, name=f"{kind.name}{index + 1}", optional="YES" if is_optional else "NO")


def _write_menu(
    lines: list[str], samples: Sequence[Sample], depth: int, damaged: set[tuple[str, ...]]
) -> None:
    indent = " " * depth
    for word, group in groupby(samples, key=lambda each: each.path[depth]):
        members = list(group)
        for sample in (each for each in members if len(each.path) == depth + 1):
            stray = ' as "quoted" <here> & there' + ' name="x" too' * (len(sample.help) % 2)
            text = f'"{sample.help}{stray}"' if sample.path in damaged else quoteattr(sample.help)
            lines.append(f'{indent}<item name="{word}" help_string={text}>')
            for overload in sample.overloads:
                args = (f"{indent}  {_arg_xml(arg)}" for arg in overload)
                lines += [f"{indent} <arguments>", *args, f"{indent} </arguments>"]
            lines.append(f"{indent}</item>")
        if below := [each for each in members if len(each.path) > depth + 1]:
            lines.append(f'{indent}<menu name="{word}">')
            _write_menu(lines, below, depth + 1, damaged)
            lines.append(f"{indent}</menu>")


def _arg_xml(arg: Arg) -> str:
    return (
        f'<arg name="{arg.name}" type="{arg.type}" length="{arg.length}" limit="{arg.limit}" '
        f'optional="{arg.optional}" default_value=""/>'
    )


def _section(sample: Sample, size: int) -> list[str]:
    chance = random.Random(sample.name)
    lines = [f"### {sample.name}", ""]
    for overload in sample.overloads:
        lines += [f"`{' '.join((sample.name, *(f'<{arg.name}>' for arg in overload)))}`", ""]
        lines += [f"- {arg.name}：取值范围为 {arg.limit}。" for arg in overload if arg.limit]
    lines.append("")
    while len("\n".join(lines).encode()) < size - 30:
        noun, verb, when = (chance.choice(words) for words in (_NOUNS, _VERBS, _WHEN))
        lines.append(f"设备在{noun}{when}后{verb} {chance.randint(1, 9999)} 次，然后恢复正常。")
    return [*lines, ""]
