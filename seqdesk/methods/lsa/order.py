"""The test of Markov order: does the last code matter, and does the one before it add anything?"""

import math

import numpy as np
import pandas as pd

from seqdesk.core.errors import UserError
from seqdesk.core.figures import Histogram, Rule
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, p_clause
from seqdesk.methods.lsa import wording
from seqdesk.methods.lsa.cells import Floats, reachable
from seqdesk.methods.lsa.likelihood import OrderTest, first_stage, order_test
from seqdesk.methods.lsa.references import ANDERSON_GOODMAN
from seqdesk.methods.lsa.settings import OrderSettings
from seqdesk.stats.actors import TOO_LITTLE
from seqdesk.stats.multiple import HOLM, holm
from seqdesk.stats.repeats import Repeats, judge_repeats
from seqdesk.stats.shuffles import BESAG_CLIFFORD, KANDEL, KEEPING_NANOSECONDS, Null

MOST_CODES = 300  # a table of triples then takes about 100 MB
HYPOTHESES = ("The last code does not matter", "Only the last code matters")


def run(sequences: Sequences, settings: OrderSettings, progress: Progress) -> Result:
    if sequences.code_count > MOST_CODES:
        raise UserError(
            f"This test counts triples of codes, and takes at most {MOST_CODES} codes; these data have "
            f"{sequences.code_count:,}. Merge or drop rare codes in the Data panel."
        )
    reachable(sequences, range(1, 2))
    repeats = judge_repeats(sequences, settings.repeats)
    nulls = Null(keep_repeats=repeats.kept), Null("transitions")
    tests = [
        order_test(
            sequences, order, null, settings, progress.part(order / 2, (order + 1) / 2, f"Testing order {order}")
        )
        for order, null in enumerate(nulls)
    ]
    adjusted = holm(np.array([test.p for test in tests]))
    return Result(
        reading=_reading(tests, adjusted, settings.alpha, repeats.scarce and repeats.kept),
        methods=_methods(sequences, tests, repeats, settings),
        references=(ANDERSON_GOODMAN, *[BESAG_CLIFFORD] * repeats.kept, HOLM, KANDEL),
        figures=tuple(_histogram(test) for test in reversed(tests) if not math.isnan(test.p)),
        tables=(_table(tests, adjusted, settings.alpha),),
        notices=(
            *repeats.notices,
            *_sufficiency(sequences, tests, adjusted, settings),
            *_stopped_early(tests, settings),
            *wording.descriptive(sequences),
        ),
    )


def estimate(sequences: Sequences, settings: OrderSettings) -> float:
    nanoseconds = 20 + min(sequences.code_count / 8, 30) + KEEPING_NANOSECONDS * sequences.repeats_collapsed
    return sequences.event_count * first_stage(sequences, settings) * nanoseconds * 1e-9


def _methods(sequences: Sequences, tests: list[OrderTest], repeats: Repeats, settings: OrderSettings) -> str:
    kept = " that kept its repeats (Besag & Clifford, 1989)" * repeats.kept
    stopped = [
        f"The test of order {test.order} was stopped after {len(test.shuffled):,} shuffles, its outcome being clear."
        for test in tests
        if len(test.shuffled) < settings.shuffles
    ]
    sentences = [
        f"We tested the Markov order of {counted(sequences.session_count, 'session')} "
        f"({counted(sequences.event_count, 'event')}) with likelihood-ratio statistics (Anderson & Goodman, 1957), "
        f"each referred to {'up to ' * bool(stopped)}{settings.shuffles:,} shuffles within every session instead of to "
        f"chi-square. Order 0 was tested against order 1 by shuffles of each session’s events{kept}, and order 1 "
        "against order 2 by shuffles that kept each session’s first code and transition counts (Kandel et al., 1996).",
        wording.cut_methods(tests[0].blocks),
        *stopped,
        "The two p-values were adjusted by Holm’s (1979) method.",
        repeats.methods,
    ]
    return " ".join(filter(None, sentences))


def _stopped_early(tests: list[OrderTest], settings: OrderSettings) -> list[Notice]:
    floored = [test for test in tests if len(test.shuffled) < settings.shuffles and test.p < settings.alpha]
    if not floored:
        return []
    text = (
        f"The data lie so far beyond the first {len(floored[0].shuffled):,} shuffles that the rest were left out. "
        "p is the smallest that so many can give, and understates the evidence. For a smaller one, switch off "
        "“Stop when clear” under “More settings”."
    )
    return [Notice("stopped_early", text, "info")]


def _table(tests: list[OrderTest], adjusted: Floats, alpha: float) -> Table:
    frame = pd.DataFrame(
        {
            "order": [test.order for test in tests],
            "hypothesis": HYPOTHESES,
            "g2": [test.observed for test in tests],
            "null_mean": [test.shuffled.mean() for test in tests],
            "bits": [test.bits for test in tests],
            "p": [test.p for test in tests],
            "p_adjusted": adjusted,
            "significant": adjusted < alpha,
        }
    )
    return Table(
        name="order",
        title="Tests of order",
        frame=frame,
        note="A significant test rejects its hypothesis. Bits are what one more code of history tells about the next "
        "event, beyond what it seems to tell in shuffles.",
        labels={"g2": "G²", "null_mean": "Mean G² of shuffles", "bits": "Bits per event"},
    )


def _histogram(test: OrderTest) -> Histogram:
    low, high = min(test.shuffled.min(), test.observed), max(test.shuffled.max(), test.observed)
    far = high > 5 * test.shuffled.max() and low > 0
    heights, edges = np.histogram(test.shuffled, (np.geomspace if far else np.linspace)(low, high, 61))
    kept = ("codes", "transitions")[test.order]
    return Histogram(
        name=f"order_{test.order}",
        title=("Does the last code matter?", "Does the code before it matter?")[test.order],
        caption=f"G² in shuffles that keep each session’s {kept}. If the observed value lies far to their right, the "
        f"data hold more than order {test.order} explains.",
        edges=edges,
        heights=heights.astype(float),
        x_label="G²",
        y_label="Shuffled logs",
        scale="log" if far else "linear",
        rules=(Rule(value=test.observed, label="Observed"),),
    )


def _reading(tests: list[OrderTest], adjusted: Floats, alpha: float, scarce: bool) -> tuple[str, ...]:
    first, second = adjusted < alpha
    evidence = [
        f"G² = {test.observed:,.1f} against {test.shuffled.mean():,.1f} in shuffles, {p_clause(p, 'adjusted p')}"
        for test, p in zip(tests, adjusted, strict=True)
    ]
    if math.isnan(adjusted[0]):
        return (f"{TOO_LITTLE}: shuffling these sessions changes nothing.",)
    apart = ", apart from the scarcity of repeats" * scarce
    opening = "The" if first else "There is no evidence that the"
    last = f"{opening} next event depends on the last one{apart} ({evidence[0]})."
    if math.isnan(adjusted[1]):
        return last, f"{TOO_LITTLE} whether the event before it adds anything."
    if second:
        sizes = f" It tells {_bits(tests[1])} bits per event, where the last one tells {_bits(tests[0])}."
        return (
            "A first-order network leaves something out. Patterns of three or more codes, or hidden states, may show "
            "what.",
            last,
            f"The event before the last adds to it ({evidence[1]}).{sizes}"
            if first
            else f"The event before the last does matter ({evidence[1]}).",
        )
    verdict = (
        "As far as this test can tell, a first-order network suffices."
        if first
        else f"These sessions cannot be told from random order{apart}, so a network may show only how common the "
        "codes are."
    )
    return verdict, last, f"There is no evidence that the event before the last adds anything ({evidence[1]})."


def _bits(test: OrderTest) -> str:
    return f"{test.bits:.3f}" if test.bits >= 0.0005 else "under 0.001"


def _sufficiency(
    sequences: Sequences, tests: list[OrderTest], adjusted: Floats, settings: OrderSettings
) -> list[Notice]:
    if 2 / (settings.shuffles + 1) >= settings.alpha:
        text = f"With {settings.shuffles} shuffles no result can pass at this significance level. Use more shuffles."
        return [Notice("too_few_shuffles", text)]
    if any(math.isnan(test.p) for test in tests):
        text = f"{TOO_LITTLE}: the sessions are so short or so uniform that shuffles do not differ from them."
        return [Notice("too_little_data", text)]
    if adjusted[1] >= settings.alpha and tests[1].words < sequences.code_count**3:
        text = (
            f"There are {counted(tests[1].words, 'triple')} of events for {sequences.code_count**3:,} possible ones. "
            "The test is valid, but with so few it may well miss a second order."
        )
        return [Notice("few_triples", text)]
    return []
