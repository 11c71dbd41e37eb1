"""Word's equations on one line: 1/2, 2³², √(a+b)."""

from collections.abc import Callable

from ..elements import Element, local_name
from ..raised_text import bracketed, lowered, raised
from .styles import value_of

APART = "\x01"
"""Becomes a space where digits or letters would touch. XML cannot hold it."""


def equation_text(element: Element | None, run_text: Callable[[Element], str]) -> str:
    if element is None:
        return ""
    name = local_name(element)

    def part(child: str) -> str:
        return equation_text(element.find(f"{{*}}{child}"), run_text).strip(APART)

    def parts(child: str = "e") -> list[str]:
        return [equation_text(each, run_text) for each in element.iterfind(f"{{*}}{child}")]

    def sign(setting: str, usual: str) -> str:
        stated = element.find(f"{{*}}{name}Pr/{{*}}{setting}")
        return usual if stated is None else value_of(stated)[:2]

    def scripts() -> str:
        return lowered(part("sub")) + raised(part("sup")) + APART

    match name:
        case "r":
            return run_text(element)
        case "f":
            bar = " choose " if sign("type", "") == "no" else "/"
            return f"{APART}{bracketed(part('num'))}{bar}{bracketed(part('den'))}{APART}"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + scripts()
        case "sPre":
            return scripts() + part("e")
        case "rad":
            return f"{raised(part('deg'))}√{bracketed(part('e'))}{APART}"
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(parts()) + sign("endChr", ")")
        case "nary":
            return f"{sign('chr', '∫')}{scripts()} {part('e')}"
        case "func":
            return f"{part('fName')}{APART}{part('e')}"
        case "limLow" | "limUpp":
            return part("e") + (lowered if name == "limLow" else raised)(part("lim")) + APART
        case "acc":
            return part("e") + sign("chr", "\u0302")
        case "bar":
            return bracketed(part("e")) + "\u0305"
        case "m" | "eqArr":
            return "; ".join(parts("mr" if name == "m" else "e"))
        case "mr":
            return ", ".join(parts())
        case "del" | "moveFrom":
            return ""
    return "".join(equation_text(child, run_text) for child in element)
