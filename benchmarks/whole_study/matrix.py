"""Every step of a study at every size: a table for each shape of log, in the window and on the command line."""

import argparse
import json
import shutil
from collections import defaultdict
from pathlib import Path

from benchmarks.measuring import print_table
from benchmarks.whole_study import SHAPES, settings_for
from benchmarks.whole_study.children import child, log_file
from seqdesk.cli import REFUSED

Times = dict[str, dict[int, float | str]]  # by step and size: seconds, or why there are none


def in_window(folder: Path, options: argparse.Namespace) -> None:
    for shape in options.shapes:
        times: Times = defaultdict(dict)
        stalls: dict[str, list[float]] = defaultdict(list)
        worst_stall, cancels, memory, stolen = [], [], [], []
        for size in options.sizes:
            run = child("-m", "benchmarks.whole_study.in_window", log_file(folder, size, shape), *options.analyses)
            facts = [json.loads(line) for line in run.output.splitlines()]
            steps = [step for step in facts if "seconds" in step]
            for step in steps:  # one that comes again counts at its worst
                name = step["step"]
                times[name][size] = "refused" if "refused" in step else max(step["seconds"], times[name].get(size, 0))
                stalls[name] = max(stalls[name], step["stall"])
            worst_stall.append(_stall(*max((step["stall"] for step in steps), default=(0, 0))))
            cancels.append(max((f"{it['cancel']:.2f} s" for it in facts if "cancel" in it), default=""))
            memory.append(f"{run.megabytes:,.0f} MB" if run.status == 0 else f"FAILED ({run.status})")
            stolen.append(f"{run.stolen / run.seconds:.0%}")
        rows = [[*_row(name, times, options.sizes), _stall(*stalls[name])] for name in times]
        totals = {"Longest stall": worst_stall, "Slowest Cancel": cancels, "Peak memory": memory, "Stolen": stolen}
        rows += [[name, *values, "", ""] for name, values in totals.items()]
        print_table([f"Window, {shape}", *_headings(options.sizes), "Longest stall"], rows)


def many_patterns(folder: Path, options: argparse.Namespace) -> None:
    run = child("-m", "benchmarks.whole_study.in_window", log_file(folder, 100_000, "short-200"))
    steps = list(map(json.loads, run.output.splitlines()))[2:]
    rows = ([step["step"], f"{step['seconds']:.2f}", _stall(*step["stall"])] for step in steps)
    print_table(["A long table in the window", "Seconds", "Longest stall"], rows)


def on_command_line(folder: Path, options: argparse.Namespace) -> None:
    for shape in options.shapes:
        times: Times = defaultdict(dict)
        memory: dict[str, list[float]] = defaultdict(list)
        for size in options.sizes:
            for name in ["inspect", *options.analyses]:
                run = child("-m", "seqdesk", *_command(name, log_file(folder, size, shape), shape))
                shutil.rmtree(folder / "out", ignore_errors=True)
                times[name][size] = {0: run.seconds, REFUSED: "refused"}.get(run.status, "FAILED")
                memory[name].append(run.megabytes)
        rows = [[*_row(name, times, options.sizes), f"{max(memory[name]):,.0f} MB"] for name in times]
        rows.append(["Peak memory", *(f"{max(peaks):,.0f} MB" for peaks in zip(*memory.values(), strict=True)), "", ""])
        print_table([f"Command line, {shape}", *_headings(options.sizes), "Peak memory"], rows)


def _command(name: str, path: Path, shape: str) -> list[object]:
    if name == "inspect":
        return [name, path]
    chosen = settings_for(name, SHAPES[shape][1])
    return ["run", name, path, *(f"--set={key}={value}" for key, value in chosen.items()), "--out", path.parent / "out"]


def _stall(seconds: float, faults: float) -> str:
    return f"{1000 * seconds:.0f} ms" + f" (page faults: {faults})" * (faults > 0)


def _headings(sizes: list[int]) -> list[str]:
    return [*(f"{size:,}" for size in sizes), "Growth"]


def _row(name: str, times: Times, sizes: list[int]) -> list[str]:
    """Growth is from the last size but one to the last."""
    cells = [times[name].get(size, "") for size in sizes]
    last = [cell for cell in cells[-2:] if not isinstance(cell, str)]
    growth = f"{last[1] / last[0]:.1f}x" if len(last) == 2 else ""
    return [name, *(cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells), growth]
