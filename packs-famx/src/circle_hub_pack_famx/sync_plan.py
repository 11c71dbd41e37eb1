"""The plan of a sync: every released build of every line, under both names."""

from collections.abc import Iterator, Mapping, Sequence

from circle_hub_contracts import Listings, PackSettings, PlannedBuild, PlannedFile, SyncPlan, Text

from .build_names import read_build_name
from .shelves import Numbers, Store
from .site_listings import SiteBuild, builds_on, pages
from .wording import MESSAGES

_STORES = ("manual-store", "openkm", "folder")
_DESIGN_FOLDERS = "spec, product"


def plan(resources: Mapping[str, str], settings: PackSettings, listings: Listings) -> SyncPlan:
    chosen = _values(settings.get("sync.resources", ""))
    used = {name: pack for name, pack in resources.items() if not chosen or name in chosen}
    sites = [name for name, pack in used.items() if pack == "build-site"]
    if not sites:
        return SyncPlan(gaps=(MESSAGES.text("no_build_site"),))
    design = _values(settings.get("sync.design", _DESIGN_FOLDERS))
    stores = [Store(name, design, listings) for name, pack in used.items() if pack in _STORES]
    branches = _values(settings.get("sync.branches", "").lower())
    site_pages = [(site, page) for site in sites for page in pages(site, branches, listings)]
    # List the folders first, so that the site's long listings are sent to this hook only once.
    for wanted in (
        [f for store in stores for f in store.folders],
        [page for _, page in site_pages],
    ):
        if missing := tuple(each for each in wanted if each not in listings):
            return SyncPlan(to_list=missing)
    found: dict[str, tuple[Numbers, SiteBuild]] = {}
    for site, page in site_pages:
        for build in builds_on(site, listings[page]):
            if name := read_build_name(build.name, {}):
                seen = found.get(name.key, ((), build))[1]
                found[name.key] = name.order, max(seen, build, key=_completeness)
    return _Planner(
        dict(sorted(found.items(), key=lambda pair: (pair[1][0], pair[0]))), stores
    ).plan()


class _Planner:
    def __init__(
        self, found: dict[str, tuple[Numbers, SiteBuild]], stores: Sequence[Store]
    ) -> None:
        self._found = found
        self._has_store = bool(stores)
        lines = {numbers[:2] for numbers, _ in found.values()}
        self._manuals = [manual for store in stores for manual in store.manuals()]
        self._designs = [design for store in stores for design in store.designs(lines)]
        self._shelves: dict[str, tuple[PlannedFile, ...]] = {}
        self._without_manual: set[Numbers] = set()

    def plan(self) -> SyncPlan:
        released = [build for _, build in self._found.values() if build.is_released]
        bases = {base.name for build in released if not build.tree and (base := self._base(build))}
        builds = [self._planned(numbers, build, bases) for numbers, build in self._found.values()]
        builds.sort(key=lambda each: each.alias_of is not None)
        return SyncPlan(builds=tuple(builds), shelves=self._shelves, gaps=tuple(self._gaps()))

    def _planned(self, numbers: Numbers, build: SiteBuild, bases: set[str]) -> PlannedBuild:
        name, is_released = build.name, build.is_released
        if not is_released and name not in bases:
            return PlannedBuild(name=name, is_released=False, skipped=MESSAGES.text("unreleased"))
        if build.tree:
            catalog = PlannedFile(id=build.tree, name=f"command_tree-{name}.xml")
            shelves = self._shelves_of(numbers)
            return PlannedBuild(
                name=name, catalog=catalog, shelves=shelves, is_released=is_released
            )
        if base := self._base(build):
            return PlannedBuild(name=name, alias_of=base.name)
        if build.base:
            return PlannedBuild(
                name=name, skipped=MESSAGES.text("base_has_no_tree", base=build.base)
            )
        return PlannedBuild(name=name, skipped=MESSAGES.text("no_tree"))

    def _base(self, build: SiteBuild) -> SiteBuild | None:
        """The build that it is based on, if that has a tree."""
        name = read_build_name(build.base or "", {})
        base = self._found[name.key][1] if name and name.key in self._found else None
        return base if base and base.tree else None

    def _shelves_of(self, numbers: Numbers) -> tuple[str, ...]:
        line = numbers[:2]
        fitting = [each for each in self._manuals if numbers[: len(each[1])] == each[1]]
        # Of each kind, the manual whose folder names the most numbers.
        manuals = {kind: file for kind, _, file in sorted(fitting, key=lambda each: len(each[1]))}
        if not manuals:
            self._without_manual.add(line)
        self._shelves |= {file.id: (file,) for file in manuals.values()}
        if (design := f"design {line}") not in self._shelves:
            files = {file.name: file for lines, file in self._designs if not lines or line in lines}
            self._shelves[design] = tuple(files.values())
        return (*(file.id for file in manuals.values()), design)

    def _gaps(self) -> Iterator[Text]:
        if not self._has_store:
            yield MESSAGES.text("no_document_store")
        elif self._without_manual:
            lines = (".".join(map(str, line)) for line in sorted(self._without_manual))
            yield MESSAGES.text("no_manual", lines=", ".join(lines))


def _completeness(build: SiteBuild) -> tuple[bool, bool]:
    """A sort key for choosing the fuller entry when a build is listed on two pages."""
    return build.is_released, build.tree is not None


def _values(setting: str) -> list[str]:
    return [each.strip() for each in setting.replace("，", ",").split(",") if each.strip()]
