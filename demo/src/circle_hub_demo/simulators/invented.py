"""Content at the scale of the real systems, from a seed."""

import random
from itertools import count
from typing import Any

from .build_site import Listing, SiteBuild

_MODULES = ("SLB", "SSL", "高可用", "系统管理", "日志")
_OLD_LINES = ("8_6", "9_0", "10_0", "10_1", "10_2", "10_3", "10_4", "10_5", "10_6")
_NEW_LINES = ("10_7", "10_8", "11_0")
_BRANCHES = ("-arm_{line}", "-kv2_{line}", "_{line}_bank", "_{line}_telecom", "_{line}_grid")


def invented_tree(seed: int, projects: int, first_id: int) -> list[dict[str, Any]]:
    """Project, line, release train, module, document: about 400 nodes a project."""
    chance, ids = random.Random(seed), count(first_id)

    def node(label: str, children: list[dict[str, Any]]) -> dict[str, Any]:
        cases = sum(each["cases"] for each in children) or chance.randint(1, 200)
        return {"label": label, "id": next(ids), "cases": cases, "children": children}

    def document() -> dict[str, Any]:
        number = chance.randint(910_000, 999_999)
        return node(
            chance.choice((f"bug to case {number} 回归", f"{number}-新功能", "基本功能")), []
        )

    def numbered(label: str) -> str:
        return f"{chance.randint(1, 999):03}{chance.choice(('：', ': '))}{label}"

    def train(line: str, month: int) -> dict[str, Any]:
        modules = [node(name, [document() for _ in range(8)]) for name in _MODULES]
        return node(numbered(f"{line}-R2-2026/{month:02}"), modules)

    def project(number: int) -> dict[str, Any]:
        lines = ("10.5", "10.6", "10.7")
        trains = {line: [train(line, month) for month in (3, 6, 9)] for line in lines}
        return node(f"项目 {number}", [node(numbered(line), trains[line]) for line in lines])

    return [project(number) for number in range(1, projects + 1)]


def invented_site(builds: int = 200, released: int = 20) -> list[Listing]:
    """87 listings, with `builds` builds on each FAMX mainline, of which `released` are released.

    On each line the first released build's tree is a dead link, and the second's is cut off.
    """
    listings = []
    for line in (*_OLD_LINES, *_NEW_LINES):
        is_new, every = line in _NEW_LINES, builds // released
        own = [SiteBuild(f"Rel_FAMX_{line}_0_{n}", n % every == 0) for n in range(1, builds + 1)]
        own[every - 1].tree, own[2 * every - 1].tree, own[0].tree = "dead", "broken", None
        # The bases are: released, unreleased, without a tree, and with a dead link.
        bases = (own[3 * every - 1], own[every], own[0], own[every - 1])
        other = [
            SiteBuild(
                f"Rel_FAMY_{line}_0_{number}",
                True,
                "good" if is_new else None,
                None if is_new else base.name,
            )
            for number, base in zip(range(3 * every + 1, builds + 9), bases, strict=False)
        ]
        other[0].name = f"Rel_FAMY_{line}_0_{4 * every}"  # A FAMX build has these numbers too.
        other.append(SiteBuild(f"Rel_FAMY_{line}_0_{builds + 20}", False, None, own[-1].name))
        listings += [
            Listing(f"rel_famx_{line}.html", own, f"famx_{line}.html" if is_new else None),
            Listing(f"rel_famy_{line}.html", other, f"famx_{line}.html" if is_new else None),
        ]
        for number, branch in enumerate(_BRANCHES, 1):
            platform = branch.partition("_")[0]
            names = (f"Rel_FAMX{platform}_{line}_2_{number}_{n}" for n in range(1, builds + 1))
            made = [SiteBuild(name, n % every == 0) for n, name in enumerate(names, 1)]
            listings.append(Listing(f"rel_famx{branch.format(line=line)}.html", made))
    return listings + [Listing(f"rel_famx_7_{minor}.html", is_dead=True) for minor in range(3)]
