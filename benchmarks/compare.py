"""Every workload, against every peer that can do it: xvfb-run python benchmarks/compare.py [FOLDER [ROUNDS]]

It writes table.md, chart.png and each contender's picture of each workload.
"""

import compileall
import json
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from timing import run

PATIENCE = 15  # seconds: a run that takes longer is not repeated
CONTENDERS = {
    "vitrail": "Vitrail",
    "floor": "Bare OpenGL",
    "pygfx": "pygfx",
    "raylib": "raylib",
    "panda3d": "Panda3D",
    "panda3d_flattened": "Panda3D, flattened",
    "ursina": "Ursina",
}
ARRAYS, NODES = ("floor", "pygfx", "raylib"), ("panda3d", "ursina")
# A million nodes would take minutes to make, pygfx refuses that many, and arrays have no entities.
ROWS = {
    "swarm_10k": ("Swarm, 10,000", *ARRAYS, *NODES),
    "swarm": ("Swarm, 100,000", *ARRAYS, *NODES),
    "swarm_1m": ("Swarm, 1,000,000", "floor", "raylib"),
    "field": ("1,000,000 still, 1% in view", "floor", "raylib"),
    "few": ("100 moving among 100,000", *ARRAYS, *NODES),
    "churn": ("1,000 spawns and despawns among 100,000", *NODES),
    "trees": ("4,000 trees of 25", *NODES),
    "beginner": ("1,000 moved one by one", "raylib", *NODES),
    "meshes": ("2,000 meshes, 200 materials", "panda3d", "panda3d_flattened", "ursina"),
    "cameras": ("16 cameras on the 100,000", "panda3d"),
    "empty": ("Empty", *NODES),
    "typical": ("Typical: 200 entities, shadows, HUD",),
    "start": ("Process start to first frame", *NODES),
}


def measure(folder, rounds):
    """{(workload, contender, mode): milliseconds}"""
    times, slow = defaultdict(list), set()
    for workload, (_, *peers) in ROWS.items():
        modes = {"start": ["first"], "typical": []}.get(workload, ["whole", "engine"])
        turns = [(workload, contender, mode) for mode in modes for contender in ("vitrail", *peers)]
        for key in turns * rounds:
            if key not in slow:
                _, contender, mode = key
                picture, start = [folder / f"{workload}-{contender}.png"] * (mode == "whole"), time.time()
                result = float(
                    run("one_run.py", contender, workload.replace("start", "empty"), mode, *picture)
                )
                times[key].append(result - start * 1000 * (mode == "first"))
                slow.update([key] * (time.time() - start > PATIENCE))
                print(*key, f"{times[key][-1]:.2f} ms", file=sys.stderr)
    return {key: statistics.median(each) for key, each in times.items()}


def targets(frames, steps):
    """For each workload: (what is compared, the figure, the most allowed)."""

    def against(workload, peer, most, mode="whole"):
        return (
            f"frame ÷ {CONTENDERS[peer]}",
            frames[workload, "vitrail", mode] / frames[workload, peer, mode],
            most,
        )

    def step(workload, most):
        return "step ÷ esper loop", steps[workload] / steps["esper"], most

    growth = "step ÷ swarm's", steps["swarm_1m"] / steps["swarm"], 11
    return {
        "swarm_10k": [against("swarm_10k", "floor", 1.25)],
        "swarm": [against("swarm", "floor", 1.1), against("swarm", "pygfx", 1)],
        "swarm_1m": [growth, ("KB an entity", steps["bytes"] / 1024, 1)],
        "field": [step("field", 0.14)],
        "few": [],
        "churn": [step("churn", 0.84), ("slowest ÷ median", steps["spike"], 3)],
        "trees": [step("trees", 0.84)],
        "beginner": [against("beginner", "ursina", 0.2)],
        "meshes": [against("meshes", "panda3d", 1)],
        "cameras": [step("cameras", 1.12)],
        "empty": [("step in ms", steps["empty"], 0.2)],
        "typical": [("step in ms", steps["typical"], 1.5)],
        "start": [against("start", peer, 1, "first") for peer in NODES],
    }


def number(value):
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def table(frames, steps):
    def cell(workload, contender):
        whole, engine, first = (
            frames.get((workload, contender, mode)) for mode in ("whole", "engine", "first")
        )
        return f"{number(whole)} ({number(engine)})" if whole else number(first) if first else ""

    lines = [["Workload", "Step", *CONTENDERS.values(), "Target"], ["---"] * (len(CONTENDERS) + 3)]
    for workload, checks in targets(frames, steps).items():
        verdicts = "; ".join(
            f"{what} {value:.2f} ≤ {most:g}"
            if value <= most
            else f"**missed: {what} {value:.2f} > {most:g}**"
            for what, value, most in checks
        )
        cells = [cell(workload, contender) for contender in CONTENDERS]
        lines.append(
            [ROWS[workload][0], number(steps[workload]) if workload in steps else "", *cells, verdicts]
        )
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def chart(frames, path):
    figure = Figure(figsize=(10, 7), layout="constrained")
    shown = [each for each in ROWS if (each, "vitrail", "whole") in frames]
    titles = {"whole": "Whole frame on llvmpipe", "engine": "Without the rasteriser"}
    for axes, (mode, title) in zip(
        figure.subplots(1, 2, sharex=True, sharey=True), titles.items(), strict=True
    ):
        for index, (contender, label) in enumerate(CONTENDERS.items()):
            rows = [row for row, each in enumerate(shown) if (each, contender, mode) in frames]
            times = [frames[shown[row], contender, mode] for row in rows]
            size = 130 if index == 0 else 45
            axes.scatter(times, rows, s=size, c=f"C{index}", marker="oX^vsDP"[index], label=label)
        axes.set(title=title, xscale="log", xlabel="milliseconds a frame (less is better)")
        axes.set_yticks(range(len(shown)), [ROWS[each][0] for each in shown])
        axes.set_axisbelow(True)
        axes.grid(alpha=0.3)
    axes.invert_yaxis()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False)
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] else "comparison").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for package in ("vitrail", "systems", "components", "framework"):  # as pip has done for the peers
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    rounds = int(sys.argv[2]) if sys.argv[2:] else 3
    steps, frames = json.loads(run("steps.py")), measure(folder, rounds)
    (folder / "table.md").write_text(table(frames, steps), encoding="utf-8")
    chart(frames, folder / "chart.png")
    print(table(frames, steps))
