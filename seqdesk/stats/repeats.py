"""Whether a code can follow itself in these data, which decides what counts as chance."""

from dataclasses import dataclass
from typing import Any, Literal

from seqdesk.core.result import Notice
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import setting
from seqdesk.core.words import counted
from seqdesk.stats.repeat_counts import count_repeats, missing_repeats_dominate

RepeatsChoice = Literal["auto", "structural", "free"]

STRUCTURAL_SHARE = 0.1
SCARCE_SHARE = 0.3
CLEARLY_FEWER = 2.5  # standard deviations
FEWEST_EXPECTED = 3.0  # below this, a log in random order often has no repeat at all


def repeats_setting() -> Any:
    """For a field `repeats: RepeatsChoice`, read with `judge_repeats`."""
    return setting(
        "auto",
        "Repeats",
        "Whether a code can follow itself. Where it cannot, as when repeats were merged while coding, chance must not "
        "produce repeats either. SeqDesk tells this from the data unless you choose.",
        choices={"auto": "judged from the data", "structural": "codes cannot repeat", "free": "codes can repeat"},
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True)
class Repeats:
    structural: bool = False  # codes cannot repeat, so repeats are not tested
    scarce: bool = False  # they can, but so many repeats are missing that other transitions are frequent for that alone
    kept: bool = False  # pass it on as `keep_repeats`
    notices: tuple[Notice, ...] = ()  # what the user must see
    methods: str = ""  # a sentence for the methods paragraph


def judge_repeats(sequences: Sequences, choice: RepeatsChoice = "auto", *, keep_scarce: bool = True) -> Repeats:
    """Repeats are structural if they were collapsed, or number under a tenth of what shuffling predicts.

    They are scarce if clearly fewer than predicted, and either under 30% of that or the log's main departure from
    random order. No log tells whether they were merged or avoided, and shuffles that keep them are right for both.
    keep_scarce: False where nothing is shuffled or a published procedure is followed; the user is then warned.
    """
    observed, expected, spread = count_repeats(sequences)
    absent = sequences.repeats_collapsed or (expected >= FEWEST_EXPECTED and observed < STRUCTURAL_SHARE * expected)
    evidence = f"{counted(observed, 'repeat')} where random order would give about {expected:,.0f}"
    if choice == "structural" or (absent and choice == "auto"):
        reason = "Repeats were collapsed" if sequences.repeats_collapsed else f"The data have {evidence}"
        guessed = choice == "auto" and not sequences.repeats_collapsed
        return _structural(reason if absent else "You chose “codes cannot repeat”", evidence, guessed)
    fewer = expected >= FEWEST_EXPECTED and observed < expected - CLEARLY_FEWER * spread - 0.5
    if not (absent or (fewer and (observed < SCARCE_SHARE * expected or missing_repeats_dominate(sequences)))):
        return Repeats()
    return _kept(evidence) if choice == "auto" and keep_scarce else _overlooked(evidence, chosen=choice == "free")


def _structural(reason: str, evidence: str, guessed: bool) -> Repeats:
    text = f"{reason}, so a code following itself is not tested, and shuffles neither add nor remove repeats."
    if guessed:
        text += " If codes could repeat in your study, change “Repeats” under “More settings”."
    methods = f"Repeats of a code were treated as structural (the data had {evidence})."
    return Repeats(structural=True, kept=True, notices=(Notice("repeats_structural", text, "info"),), methods=methods)


def _kept(evidence: str) -> Repeats:
    text = (
        f"The data have only {evidence}. Unless some were merged in coding, that is a finding: codes avoid repeating. "
        "It alone would lift other transitions above chance, so they are compared with shuffles that keep the repeats "
        "as they are. For plain shuffles, set “Repeats” under “More settings” to “codes can repeat”."
    )
    methods = f"The data had {evidence}, so other findings were judged given the repeats observed."
    return Repeats(scarce=True, kept=True, notices=(Notice("repeats_kept", text, "info"),), methods=methods)


def _overlooked(evidence: str, chosen: bool) -> Repeats:
    opening = "You chose “codes can repeat”, but the data have" if chosen else "The data have only"
    text = f"{opening} {evidence}. Other transitions may look more frequent than chance for that reason alone."
    methods = f"Repeats of a code were treated as possible, although the data had {evidence}."
    return Repeats(scarce=True, notices=(Notice("repeats_scarce", text),), methods=methods)
