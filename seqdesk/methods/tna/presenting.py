"""What the analyses of this lens share in turning arrays into tables, figures and sentences."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from seqdesk.core.counting import code_totals
from seqdesk.core.errors import UserError
from seqdesk.core.figures import Flags, Network, NetworkPanel
from seqdesk.core.result import Notice, Result
from seqdesk.core.sequences import MAPPED_GROUP, Grouping, Sequences
from seqdesk.core.words import counted
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.references import TNA
from seqdesk.methods.tna.settings import SCALINGS
from seqdesk.stats.actors import FEWEST_ACTORS, TOO_LITTLE, Floats

TEXT = pd.StringDtype(na_value=np.nan)
MOST_DRAWN = 60  # nodes
MOST_WITH_ZEROS = 200  # nodes up to which tables also list the edges that never occur
NOT_RESAMPLED = " There were too few actors to resample."
MOST_BARS = 25
FEW_ACTORS = 20
MODEL_IN_WORDS = {
    "probability": "the probability that one code is directly followed by another (a first-order Markov model)",
    "frequency": "how often one code is directly followed by another",
    "co-occurrence": "the number of pairs of events with the two codes in the same session, in any order",
    "gap": "how often one code is followed by another with at most {max_skip} in between, a pair k positions apart "
    "counting 1/k",
    "attention": "the sum over all pairs of events, one k positions apart counting exp(−k/{decay:g}) "
    "(direction: {direction})",
    "reverse": "how often one code is directly preceded by another",
}


def tidy(axes: Mapping[Any, Any], columns: Mapping[str, Any], keep: Any = True) -> pd.DataFrame:
    """A row for each cell of arrays whose axes have these labels. An axis named by a tuple gives several columns."""
    shape = tuple(map(len, axes.values()))
    keep = np.broadcast_to(keep, shape)
    frame = {}
    for (name, labels), index in zip(axes.items(), np.nonzero(keep), strict=True):
        parts = zip(name, zip(*labels, strict=True), strict=True) if isinstance(name, tuple) else [(name, labels)]
        for column, values in parts:
            frame[column] = values[index] if isinstance(values, np.ndarray) else _texts(values, index)
    frame |= {name: np.broadcast_to(values, shape)[keep] for name, values in columns.items()}
    return pd.DataFrame(frame, copy=False)


def _texts(labels: Sequence[str], index: NDArray[np.intp]) -> Any:
    return pd.array(pa.array(labels, pa.large_string()).take(index), TEXT)


def edge_frame(model: Model, columns: Mapping[str, Any], totals: Floats, **axes: Sequence[Any]) -> pd.DataFrame:
    return tidy({**axes, "from": model.nodes, "to": model.nodes}, columns, listed_edges(model, totals))


def listed_edges(model: Model, totals: Floats) -> Flags:
    return (totals > 0) | (model.size <= MOST_WITH_ZEROS)


def distinct_edges(model: Model, marked: Flags) -> Flags:
    """Without the mirror image of each edge, where edges have no direction."""
    return marked if model.directed else np.triu(marked)


def strongest(values: Floats, among: Flags, most: int) -> list[tuple[int, ...]]:
    """The places of the largest values."""
    places = np.flatnonzero(among)
    best = places[np.argsort(-values.ravel()[places], kind="stable")[:most]]
    return [tuple(map(int, np.unravel_index(place, values.shape))) for place in best]


def edge_name(model: Model, source: int, target: int) -> str:
    return f"{model.nodes[source]} {'→' if model.directed else '–'} {model.nodes[target]}"


def numbers(*values: float) -> list[str]:
    """Weights for a sentence, all to the decimals that the largest needs for two digits of its own."""
    largest = max(values)
    whole = largest >= 100 or (largest != 1 and all(value == round(value) for value in values))
    return [f"{value:,.{0 if whole else max(2, 1 - math.floor(math.log10(largest)))}f}" for value in values]


def number(value: float) -> str:
    return numbers(value)[0]


def drawn_nodes(model: Model) -> NDArray[np.int64]:
    """All the nodes, or the most frequent where there are too many to read."""
    if model.size <= MOST_DRAWN:
        return np.arange(model.size)
    events = np.append(code_totals(model.data)[0], [np.inf] * (model.size - model.data.code_count))
    return np.sort(np.argsort(-events, kind="stable")[:MOST_DRAWN])


def drawn_caption(model: Model, caption: str) -> str:
    cut = f" Only the {MOST_DRAWN} most frequent of {model.size:,} nodes are drawn; the tables hold them all."
    return caption + cut * (model.size > MOST_DRAWN)


def network_figure(model: Model, panels: Sequence[NetworkPanel], *, caption: str, **fields: Any) -> Network:
    nodes = drawn_nodes(model)

    def cut(panel: NetworkPanel) -> NetworkPanel:
        arrays = {name: value for name, value in vars(panel).items() if isinstance(value, np.ndarray)}
        parts: dict[str, Any] = {name: value[np.ix_(*[nodes] * value.ndim)] for name, value in arrays.items()}
        if model.settings.start_node:
            parts["initial"] = None
        return replace(panel, **parts)

    shown = tuple(map(cut, panels))
    fields = {"weight_label": model.weight_label, "decimals": decimals([panel.weights for panel in shown]), **fields}
    return Network(
        nodes=tuple(model.nodes[node] for node in nodes),
        panels=shown,
        caption=drawn_caption(model, caption),
        palette=model.palette,
        directed=model.directed,
        **fields,
    )


def decimals(weights: Any) -> int:
    values = np.abs(np.nan_to_num(weights))
    if values.max() > 1:
        return 0 if values.max() >= 100 or (values == values.round()).all() else 1
    return 2 if values.max() >= 0.1 else 3


def require_edges(totals: Floats) -> None:
    if not totals.any():
        raise UserError(
            "There are no transitions: every session has only one event. Check which column marks the sessions, or "
            "split them at a longer idle gap."
        )


def optional_grouping(sequences: Sequences, attribute: str | None) -> tuple[Grouping | None, tuple[Notice, ...]]:
    """An imported group that cannot serve must not stand in the way of the whole log's network."""
    try:
        return sequences.grouping(attribute), ()
    except UserError as refusal:
        if attribute != MAPPED_GROUP:
            raise
        return None, (Notice("no_groups", f"Groups are not shown. {refusal}"),)


def too_few_actors(actors: int, group: str | None = None) -> Notice:
    what, has = ("", "these data have") if group is None else (f" “{group}” by itself", "it has")
    text = f"{TOO_LITTLE}{what}: resampling needs at least {FEWEST_ACTORS} actors with transitions, and {has} {actors}."
    return Notice("too_little_data", text)


def without_resampling(model: Model, totals: Floats, actors: int) -> Result:
    require_edges(totals)
    notice = too_few_actors(actors)
    return Result(
        reading=(notice.text,), methods=model_methods(model) + NOT_RESAMPLED, references=(TNA,), notices=(notice,)
    )


def few_actors(actors: int, group: str | None = None) -> tuple[Notice, ...]:
    where = "to draw from" if group is None else f"in “{group}”"
    text = f"With only {actors} actors {where}, resampling understates the uncertainty. Read it with caution."
    return (Notice("few_actors", text),) if actors < FEW_ACTORS else ()


def model_methods(model: Model) -> str:
    """The opening of every methods paragraph of this lens."""
    data, settings = model.data, model.settings
    codes = counted(data.code_count, model.node_word)
    sizes = f"{counted(data.event_count, 'event')} in {counted(data.session_count, 'session')}"
    actors = f" of {counted(data.actor_count, 'actor')}" if data.actor_count < data.session_count else ""
    weight = MODEL_IN_WORDS[settings.model].format(**dict(settings) | {"max_skip": counted(settings.max_skip, "event")})
    added = " and the ".join(["start"] * settings.start_node + ["end"] * settings.end_node)
    return (
        f"We built a transition network (Saqr et al., 2025) of {codes} from {sizes}{actors}. An edge’s weight is "
        f"{weight}; nothing was counted across the end of a session."
        + (f" The {added} of a session counted as an event." if added else "")
        + (f" Weights were then scaled ({SCALINGS[settings.scaling].lower()})." if settings.scaling != "none" else "")
    )


def centrality_methods(model: Model) -> str:
    loops, length = "with" if model.settings.loops else "without", "1/weight" if model.settings.invert else "the weight"
    return f"Centralities were computed {loops} loops, with {length} as an edge’s length."
