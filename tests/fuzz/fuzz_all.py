"""Seeded fuzzing of every reader. Exit 1 on a crash or a hang."""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "support"))

import fuzz_declared
import fuzz_devices
import fuzz_documents
import fuzz_products
import fuzz_requirements
import fuzz_service
import fuzz_systems
from fuzz_running import report

MODULES = (
    fuzz_documents,
    fuzz_products,
    fuzz_declared,
    fuzz_requirements,
    fuzz_systems,
    fuzz_devices,
    fuzz_service,
)
TARGETS = {target.name: target for module in MODULES for target in module.TARGETS}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", help=f"some of: {' '.join(TARGETS)}")
    parser.add_argument("--without", nargs="+", default=[], help="readers to leave out")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=2_000, help="inputs for each reader")
    parser.add_argument("--seconds", type=float, default=10, help="of processor time for one input")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that show a fault")
    asked = parser.parse_args()
    if unknown := {*asked.readers, *asked.without} - TARGETS.keys():
        parser.error(f"no such reader: {', '.join(sorted(unknown))}")
    chosen = [TARGETS[name] for name in asked.readers or TARGETS if name not in asked.without]
    sys.exit(bool(report(chosen, asked.seed, asked.count, asked.seconds, asked.keep)))
