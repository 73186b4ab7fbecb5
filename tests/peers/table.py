"""The times that compare.py has noted, as a Markdown table of ratios."""

import statistics
from typing import Optional

from tasks import Json


def microseconds(ns: Optional[float]) -> str:
    return "" if ns is None else f"{ns / 1000:.0f} µs"


def print_table(record: Json, peers: list[str]) -> None:
    print("; ".join(record["setting"]) + "\n")
    columns = ["row", "variant", "vkdrift", *peers, "fastest peer", "ratio", "to ggml", "odd sizes"]
    print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    ratios = {}
    for name, row in record["rows"].items():
        variant = min(row["even"], key=row["even"].get, default="")
        ours, theirs = row["even"].get(variant), row["peers"]
        fastest = min(theirs, key=theirs.get, default="")
        if ours and fastest:
            ratios[name] = theirs[fastest] / ours
        cells = [name, variant, microseconds(ours) or "failed",
                 *(microseconds(theirs.get(peer)) or ("failed" if peer in row["errors"] else "")
                   for peer in peers),
                 fastest, f"{ratios[name]:.2f}" if name in ratios else "",
                 f"{theirs['ggml'] / ours:.2f}" if ours and "ggml" in theirs else "",
                 f"{min(row['odd'].values()) / ours - 1:+.0%}" if ours and row["odd"] else ""]
        print("| " + " | ".join(cells) + " |")
    if ratios:
        worst = min(ratios, key=ratios.__getitem__)
        print(f"\nThe fastest peer's time over vkdrift's, in {len(ratios)} of "
              f"{len(record['rows'])} rows: geometric mean "
              f"{statistics.geometric_mean(ratios.values()):.2f}, "
              f"least {ratios[worst]:.2f} ({worst})")
    for name, row in record["rows"].items():
        for who, error in row["errors"].items():
            print(f"{name}, {who}: {error}")
