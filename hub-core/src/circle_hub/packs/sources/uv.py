"""What uv does for an install: it builds, resolves and unpacks."""

import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from .indexes import not_fetched
from .mirror import Mirror

_SECONDS = 900


@dataclass(frozen=True)
class Uv:
    staging: Path
    mirror: Mirror
    find_links: Sequence[Path]

    def build(self, source: Path) -> Path:
        """The wheel of a folder or an sdist. This runs the source's own code, unconfined."""
        out = Path(tempfile.mkdtemp(dir=self.staging))
        self._run("build", "--wheel", "--out-dir", out, *self._places(offline=False), "--", source)
        return next(out.glob("*.whl"))

    def resolve(
        self, wanted: Iterable[str], excluded: Iterable[str], may_build: bool
    ) -> list[dict[str, Any]]:
        """The `packages` of a pylock.toml. Its paths start at the staging folder."""
        (self.staging / "wanted.in").write_text("\n".join(wanted))
        (self.staging / "excluded.txt").write_text("\n".join(excluded))
        lock = self.staging / "pylock.toml"
        options = ["--excludes", "excluded.txt", "--output-file", lock.name]
        options += self._places(offline=bool(self.find_links)) + ["--no-build"] * (not may_build)
        self._run("pip", "compile", *options, "wanted.in")
        return list(tomllib.loads(lock.read_text(encoding="utf-8")).get("packages", ()))

    def unpack(self, wheels: Sequence[Path], folder: Path) -> None:
        options = (
            "--no-deps",
            "--no-index",
            "--no-cache",
            "--link-mode=copy",
            "--compile-bytecode",
        )
        self._run("pip", "install", "--target", folder, *options, "--", *wheels, alone=True)
        metadata.MetadataPathFinder().invalidate_caches()

    def _places(self, offline: bool) -> list[str]:
        links = [*(each.resolve() for each in self.find_links)]
        options = [f"--find-links={each}" for each in links]
        # As with pip, an extra index that lacks the wanted version does not end the search.
        options += ["--index-strategy=unsafe-first-match"]
        return options + ["--no-index"] * (offline or self.mirror.no_index)

    def _run(self, *arguments: str | Path, alone: bool = False) -> None:
        from uv import find_uv_bin

        at = 2 if arguments[0] == "pip" else 1
        common = ("--quiet", "--color=never", "--no-sources", "--python", sys.executable)
        try:
            done = subprocess.run(
                [find_uv_bin(), *arguments[:at], *common, *arguments[at:]],
                cwd=self.staging,
                env=None if alone else self.mirror.environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise not_fetched(f"uv: {error.timeout} s") from None
        if done.returncode:
            raise not_fetched(_gist(done.stderr.decode(errors="replace")))


def _gist(output: str) -> str:
    """uv's own words, without a build backend's traceback."""
    head, cut, rest = output.partition("Traceback (most recent call last)")
    last = [line for line in rest.splitlines() if "Error" in line][-1:] if cut else []
    return " ".join(" ".join([head, *last]).split())
