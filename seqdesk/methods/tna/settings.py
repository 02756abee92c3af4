"""The network model, which the user chooses once, and the settings that several analyses share."""

from typing import Any, Literal

from seqdesk.core.settings import Settings, group_setting, setting

SCALINGS = {
    "none": "None",
    "minmax": "Smallest 0, largest 1",
    "max": "Divide by the largest",
    "rank": "Ranks",
    "rank-minmax": "Ranks, from 0 to 1",
}


class NetworkSettings(Settings):
    model: Literal["probability", "frequency", "co-occurrence", "gap", "attention", "reverse"] = setting(
        "probability",
        "Model",
        "What an edge from A to B measures. The other analyses of this lens use the model chosen here.",
        choices={
            "probability": "Probability that B comes next",
            "frequency": "Frequency of B right after A",
            "co-occurrence": "Co-occurrence in a session",
            "gap": "Gaps allowed",
            "attention": "Attention (fades with distance)",
            "reverse": "Reverse (B right before A)",
        },
    )
    max_skip: int = setting(
        1,
        "Events between, at most",
        "How many events may lie between A and B. A pair k positions apart counts 1/k.",
        when={"model": ("gap",)},
        ge=1,
        le=100,
    )
    decay: float = setting(
        1.0,
        "Decay",
        "A pair k positions apart counts exp(−k / decay), so a larger value reaches further.",
        when={"model": ("attention",)},
        ge=0.1,
        le=50,
    )
    direction: Literal["forward", "backward", "both"] = setting(
        "forward",
        "Direction",
        "Whether an edge points to later events, to earlier ones, or both.",
        choices={"forward": "Forward", "backward": "Backward", "both": "Both"},
        when={"model": ("attention",)},
    )
    group: str | None = group_setting("Also draw one network for each value of this attribute.")
    start_node: bool = setting(False, "Start node", "Add a node that stands before each session’s first event.")
    end_node: bool = setting(False, "End node", "Add a node that stands after each session’s last event.")
    scaling: Literal["none", "minmax", "max", "rank", "rank-minmax"] = setting(
        "none",
        "Scaling",
        "Rescales all weights of a network together, zeros included.",
        choices=SCALINGS,
        advanced=True,
    )
    loops: bool = setting(
        False, "Loops in centralities", "Count a code’s edge to itself in its centralities.", advanced=True
    )
    invert: bool = setting(
        True, "Strong edges are short", "In paths, an edge’s length is 1 / weight, not its weight.", advanced=True
    )
    normalize: bool = setting(
        False, "Centralities from 0 to 1", "Rescale each centrality in the table and figure.", advanced=True
    )


def iterations_setting(label: str, help: str, **options: Any) -> Any:
    return setting(1000, label, help, ge=20, le=100_000, **options)


def measures_setting(*extra: tuple[str, str]) -> Any:
    choices = {"main": "Strengths and betweenness", "all": "All nine", **dict(extra)}
    return setting("main", "Centralities", "Which centralities to examine.", choices=choices)
