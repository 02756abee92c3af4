"""What the analyses of cells say about themselves: readings, notices and methods."""

import numpy as np

from seqdesk.core.result import Notice
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, duration, listed, p_clause
from seqdesk.methods.lsa.cells import CRITICAL_Z, Cells
from seqdesk.methods.lsa.pooled import FEW_EXPECTED
from seqdesk.methods.lsa.references import ALLISON_LIKER, BAKEMAN_QUERA
from seqdesk.stats import multiple
from seqdesk.stats.actors import TOO_LITTLE
from seqdesk.stats.shuffles import BESAG_CLIFFORD

Cell = tuple[int, int, int]

_CORRECTIONS = {
    "by": ("the false discovery rate (Benjamini & Yekutieli, 2001)", multiple.BENJAMINI_YEKUTIELI),
    "bh": ("the false discovery rate (Benjamini & Hochberg, 1995)", multiple.BENJAMINI_HOCHBERG),
    "holm": ("the family-wise error rate (Holm, 1979)", multiple.HOLM),
}


def arrow(cells: Cells, cell: Cell) -> str:
    return f"{cells.names[cell[1]]} → {cells.names[cell[2]]}"


def with_counts(cells: Cells, chosen: list[Cell]) -> str:
    return listed(
        f"{arrow(cells, cell)} ({counted(cells.counts[cell], 'time')} against {amount(cells.null_mean[cell])}"
        f"{' by chance' * (cell == chosen[0])})"
        for cell in chosen
    )


def amount(mean: float) -> str:
    return f"{mean:,.{0 if mean >= 100 else 1 if mean >= 1 else 2}f}"


def verb(count: int, one: str = "is", several: str = "are") -> str:
    return f"{count:,} {one if count == 1 else several}" if count else f"none {one}"


def lag_words(lags: tuple[int, ...]) -> str:
    return f"lag {lags[0]}" if lags[0] == lags[-1] else f"lags {lags[0]} to {lags[-1]}"


def findings(cells: Cells, table: int, opening: str) -> str:
    """What stands out in one table, after an opening such as "At lag 1"."""
    here = (np.arange(len(cells.lags)) == table)[:, None, None]
    above, below = cells.above & here, cells.below & here
    tested = counted(int((~cells.impossible[table]).sum()), "possible transition")
    if not above.any() and not below.any():
        return f"{opening}, none of {tested} can be told from chance."
    text = f"{opening}, of {tested} {verb(above.sum())} more frequent than chance and {verb(below.sum())} rarer."
    if above.any():
        text += f" Most clearly above: {with_counts(cells, cells.strongest(above, 3))}."
    if below.any():
        text += f" Most clearly below: {with_counts(cells, cells.strongest(below, 1))}."
    return text


def disagreements(cells: Cells) -> list[str]:
    """Why the pooled z and the shuffle test part ways, where they do."""
    if not cells.chance:
        return []
    beyond = abs(cells.z) > CRITICAL_Z
    lost = beyond & ~cells.significant
    many = lost & (cells.p < cells.alpha)
    rare = lost & ~many & cells.few_expected
    mixed = lost & ~many & ~rare
    sentences = []
    if lost.any():
        reasons = [
            f"{many.sum():,} would pass alone, but not as one of {cells.tested:,} tests" * bool(many.any()),
            f"{verb(int(rare.sum()), 'rests', 'rest')} on too few events for z to be trusted" * bool(rare.any()),
            f"{verb(int(mixed.sum()))} within what shuffled sessions give" * bool(mixed.any()),
        ]
        sentences.append(
            f"{counted(int(lost.sum()), 'cell has', 'cells have')} a z beyond ±{CRITICAL_Z} without being significant: "
            f"{'; '.join(filter(None, reasons))}."
        )
    missed = cells.significant & ~(beyond & (np.sign(cells.z) == np.sign(cells.standing)))
    if missed.any():
        count = counted(int(missed.sum()), "cell is", "cells are")
        sentences.append(f"{count} significant although z is small or points the other way.")
    apart = np.where(mixed | missed, np.nan_to_num(abs(cells.z - cells.standing)), 0)
    if apart.max() > 0.5:
        table, given, target = map(int, np.unravel_index(apart.argmax(), apart.shape))
        sentences.append(_why_apart(cells, (table, given, target)))
    return [" ".join(sentences)] if sentences else []


def _why_apart(cells: Cells, cell: Cell) -> str:
    lag = cells.lags[cell[0]]
    if cells.structural and lag > 1:
        cause = "Beyond lag 1, z allows neither for codes that cannot repeat nor for each session’s own mix of codes"
    elif cells.repeats_kept and not cells.structural:
        cause = "z allows neither for the scarcity of repeats nor for each session’s own mix of codes"
    elif "p_synchronized" in cells.chance:
        cause = "z treats all sessions as one, whereas shuffling keeps each session’s own timing and mix of codes"
    elif cells.chance["blocks"].any():
        cause = "z treats the whole log as one, whereas shuffling keeps the mix of codes in each stretch of it"
    else:
        cause = "z treats all sessions as one, whereas shuffling keeps each session’s own mix of codes"
    return (
        f"{cause}. The two differ most for {arrow(cells, cell)} at lag {lag}, seen "
        f"{counted(cells.counts[cell], 'time')}: z expects "
        f"{amount(cells.expected[cell])} and shuffling gives {amount(cells.null_mean[cell])} "
        f"({p_clause(cells.p_adjusted[cell], 'adjusted p')})."
    )


def notices(cells: Cells, sequences: Sequences) -> list[Notice]:
    found = [*_sufficiency(cells), *descriptive(sequences)]
    if not cells.chance:
        text = (
            f"z beyond ±{CRITICAL_Z} is used as in published studies. It marks many cells even where the order is "
            "random, above all when sessions differ in their mix of codes. For findings of your own, use the shuffles."
        )
        found.append(Notice("uncorrected", text))
    elif cells.correction == "none":
        text = f"With no correction, up to {100 * cells.alpha:g}% of the cells are significant by chance alone."
        found.append(Notice("uncorrected", text))
    if cells.chance and cells.chance["blocks"].any():
        text = (
            "The sessions are few or very long, so for the test they were cut into blocks that are shuffled "
            "separately. Counts and z are those of the whole sessions."
        )
        found.append(Notice("cut_into_blocks", text, "info"))
    return found


def descriptive(sequences: Sequences) -> list[Notice]:
    text = f"These sequences were derived by {sequences.derived_by}, so any test of their order is only descriptive."
    return [Notice("descriptive", text)] if sequences.derived_by else []


def _sufficiency(cells: Cells) -> list[Notice]:
    needed = cells.alpha / (1 if cells.correction == "none" else max(cells.tested, 1))
    needed /= multiple.harmonic(max(cells.tested, 1)) if cells.correction == "by" else 1
    if cells.chance and not cells.significant.any() and cells.chance["smallest_p"].min() > needed:
        text = (
            f"{TOO_LITTLE}: with so few events or codes in each session, no transition could stand out from the "
            "shuffles, whatever the order."
        )
        return [Notice("too_little_data", text)]
    few = int(cells.few_expected.sum())
    if few <= cells.tested / 5:
        return []
    text = (
        f"{few:,} of {counted(cells.tested, 'cell')} expect fewer than {FEW_EXPECTED} events. Their z, Yule’s Q and "
        "odds ratio are unreliable"
        + (", and the shuffle test, though valid, can find little there." if cells.chance else ".")
        + " Merging rare codes helps."
    )
    return [Notice("few_expected", text)]


def counting_methods(sequences: Sequences, lags: tuple[int, ...], within: float | None) -> str:
    limit = "" if within is None else f", where the later event came within {duration(within)} of the earlier"
    return (
        f"We counted pairs of codes at {lag_words(lags)} within sessions{limit} "
        f"({counted(sequences.event_count, 'event')}, {counted(sequences.code_count, 'code')}, "
        f"{counted(sequences.session_count, 'session')}, {counted(sequences.actor_count, 'actor')})."
    )


def cell_methods(cells: Cells, shuffles: int, repeats: str, family: str) -> tuple[str, tuple[str, ...]]:
    """The sentences on the statistics and the test, and their references. `family` is what is corrected over."""
    sentences = [
        "For each pair we computed the expected count, the transitional probability, the adjusted residual z "
        "(Allison & Liker, 1982), Yule’s Q and the odds ratio from the pooled counts (Bakeman & Quera, 2011).",
        repeats,
    ]
    references = [ALLISON_LIKER, BAKEMAN_QUERA]
    if cells.impossible.any():
        sentences.append(
            "At lag 1, repeats were not tested, and expected counts and residuals were those of quasi-independence, "
            "by iterative proportional fitting."
        )
    if not cells.chance:
        sentences.append(f"A pair was called significant where |z| > {CRITICAL_Z}, with no correction.")
        return " ".join(filter(None, sentences)), tuple(references)
    sentences.append(
        f"Significance was judged against {shuffles:,} shuffles of the events within each session. Exact two-sided "
        "p-values came from convolving the sessions’ permutation distributions, the observed order included."
    )
    if cells.repeats_kept:
        sentences.append("Shuffles kept each session’s repeats, and were drawn as in Besag and Clifford (1989).")
        references.append(BESAG_CLIFFORD)
        if not cells.structural and 1 in cells.lags:
            sentences.append("The repeats themselves were compared with plain shuffles.")
    if "p_synchronized" in cells.chance:
        sentences.append(
            "Events were shuffled once over fixed times and once together with the interval that followed them; the "
            "latter test was also rescaled to each code’s observed number of pairs within the limit, and the largest "
            "of the three p-values was taken."
        )
    sentences.append(cut_methods(int(cells.chance["blocks"].sum())))
    if cells.correction == "none":
        sentences.append(f"The p-values were not corrected (α = {cells.alpha:g}).")
    else:
        control, reference = _CORRECTIONS[cells.correction]
        sentences.append(f"We controlled {control} at {cells.alpha:g} over all {cells.tested:,} cells {family}.")
        references.append(reference)
    return " ".join(filter(None, sentences)), tuple(references)


def cut_methods(blocks: int) -> str:
    return f"For this test, long sessions were cut, giving {blocks:,} separately shuffled blocks." if blocks else ""


def cells_note(cells: Cells) -> str:
    note = "z and the effect sizes pool all sessions and take events as independent."
    if cells.structural:
        note += " Of these, only z at lag 1 allows for codes that cannot repeat."
    if cells.chance:
        note += " The chance mean, p and significance come from shuffles within sessions."
    if cells.repeats_kept and not cells.structural:
        note += " These keep the scarce repeats, except in the test of a repeat at lag 1."
    return note
