"""Prints the benchmark table. Arguments name modules of rows; with none, all are run."""

import importlib
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "support"))


def shown(amount, unit):
    if unit == "s":
        return f"{amount * 1000:.3g} ms" if amount < 0.9995 else f"{amount:.3g} s"
    return f"{amount:,.0f} {unit}"


def main(names):
    print(
        "| Work | Hub | Baseline | Its amount | Ratio | Goal | Met |\n|---|---|---|---|---|---|---|"
    )
    for name in names or sorted(path.stem.removesuffix("_rows") for path in HERE.glob("*_rows.py")):
        for row in importlib.import_module(f"{name}_rows").rows():
            ratio = row.amount / row.baseline_amount
            ours, theirs = shown(row.amount, row.unit), shown(row.baseline_amount, row.unit)
            cells = (row.work, ours, row.baseline, theirs, f"{ratio:.2g}×", f"≤ {row.goal:.2g}×")
            print(
                "|",
                " | ".join(cells),
                "|",
                "yes" if ratio <= row.goal else "**no**",
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
