"""How many states or clusters: the fitted models side by side, and what can be said of the choice."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.figures import Curve, Rule, Series
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, listed
from seqdesk.methods.hmm.family import Family, Floats
from seqdesk.methods.hmm.fits import SAME_OPTIMUM, Effort, Fit
from seqdesk.methods.hmm.log import STRETCH
from seqdesk.methods.hmm.references import KASS_RAFTERY, SCHWARZ, SQUAREM
from seqdesk.methods.hmm.search import bic, sample_sizes

MOST_PARAMETERS = 250_000
EVENTS_PER_PARAMETER = 10
SLIGHT = 2  # a smaller difference in BIC is no evidence to speak of
LABELS = {"log_likelihood": "Log-likelihood", "aic": "AIC", "bic": "BIC", "bic_change": "BIC change"}
Arrays = Mapping[str, NDArray[Any]]


def evidence(difference: float) -> str:
    """A word for a difference in BIC, on the scale of Kass and Raftery (1995)."""
    return ("weak", "positive", "strong", "very strong")[np.searchsorted([SLIGHT, 6, 10], abs(difference))]


def feasible_sizes(family: Family, asked: range, sequences: Sequences, noun: str) -> range:
    """Those of the sizes that have fewer parameters than the data have events."""
    if sequences.codes.min() == sequences.codes.max():
        raise UserError(f"These data have only one code, so no {noun}s can be told apart. Use at least two codes.")
    most = min(sequences.event_count - 1, MOST_PARAMETERS)
    fitting = [size for size in asked if family.resized(size).free_parameters <= most]
    if not fitting:
        need = f"A model with {counted(asked[0], noun)} has {family.resized(asked[0]).free_parameters:,} parameters"
        limit = f"over the limit of {most:,}" if most == MOST_PARAMETERS else f"too many for {most + 1:,} events"
        raise UserError(f"{need}, {limit}. Choose a smaller model, or merge rare codes in the Data panel.")
    return range(asked[0], fitting[-1] + 1)


def stored(best: Mapping[int, Fit]) -> dict[str, NDArray[Any]]:
    """The fits as a Result's arrays, from which another size is shown without fitting."""
    columns = ("log_likelihood", "converged", "reached", "search_gap")
    return {
        "sizes": np.array(list(best)),
        **{column: np.array([getattr(fit, column) for fit in best.values()]) for column in columns},
        **{f"model_{size}": fit.vector for size, fit in best.items()},
    }


@dataclass(frozen=True, eq=False)
class Choice:
    family: Family
    arrays: Arrays
    noun: str  # "state" or "cluster"
    events: int
    effort: Effort
    largest_asked: int
    largest_allowed: int
    picked: int | None

    @cached_property
    def frame(self) -> pd.DataFrame:
        sizes, fit = self.arrays["sizes"], self.arrays["log_likelihood"]
        parameters = np.array([self.family.resized(int(size)).free_parameters for size in sizes])
        criterion = bic(fit, parameters, self.events)
        changes = np.diff(criterion)
        columns = {
            f"{self.noun}s": sizes,
            "log_likelihood": fit,
            "parameters": parameters,
            "aic": 2 * parameters - 2 * fit,
            "bic": criterion,
            "bic_change": np.append(np.nan, changes),
            "evidence": ["", *(f"{evidence(change)} {'for' if change < 0 else 'against'}" for change in changes)],
            "converged": self.arrays["converged"],
            "starts": self.effort.starts,
            "starts_at_best": self.arrays["reached"],
            "recommended": sizes == sizes[criterion.argmin()],
        }
        return pd.DataFrame(columns, index=sizes)

    @property
    def sizes(self) -> list[int]:
        return self.frame.index.tolist()

    @property
    def recommended(self) -> int:
        return int(self.frame["bic"].idxmin())

    @property
    def shown(self) -> int:
        if self.picked is not None and self.picked not in self.sizes:
            raise UserError(f"These data are too few for {self.count(self.picked)}. Show {self.sizes[-1]} or fewer.")
        return self.picked or self.recommended

    @property
    def vector(self) -> Floats:
        return self.arrays[f"model_{self.shown}"]

    @cached_property
    def search_gaps(self) -> pd.Series:
        """How far apart two searches ended, by size; left out where there was one, or a smaller model stands in."""
        return pd.Series(self.arrays.get("search_gap", np.nan), self.sizes, float).dropna()

    @cached_property
    def rival(self) -> int | None:
        """The next best size, if a search can miss by as much as BIC prefers the recommended one."""
        ranked, miss = self.frame["bic"].sort_values(kind="stable"), 2 * self.search_gaps.max()
        return int(ranked.index[1]) if len(ranked) > 1 and miss > max(ranked.iloc[1] - ranked.iloc[0], SLIGHT) else None

    @property
    def range_in_words(self) -> str:
        return f"{self.sizes[0]} to " * (len(self.sizes) > 1) + self.count(self.sizes[-1])

    def count(self, size: int) -> str:
        return counted(size, self.noun)

    def section(self, rules: tuple[Rule, ...] = ()) -> Result:
        return Result(
            reading=self._reading(),
            methods=self._methods(),
            references=(SQUAREM, SCHWARZ, KASS_RAFTERY),
            figures=(self._curve(rules),),
            tables=(self._table(),),
            notices=(*self._range_notices(), *self._fit_notices(), *self._search_notices()),
        )

    def _table(self) -> Table:
        main = ("log_likelihood", "parameters", "aic", "bic", "evidence", "converged", "starts_at_best")
        return Table(
            name="models",
            title=f"Fit by number of {self.noun}s",
            frame=self.frame.reset_index(drop=True),
            labels=LABELS | {"starts_at_best": "At best"},
            main_columns=(f"{self.noun}s", *main),
            note=f"Lower AIC and BIC are better; BIC takes n = {self.events:,} events. Evidence: for or against the "
            f"last {self.noun} added, by Kass and Raftery’s scale. At best: how many of the "
            f"{self.effort.starts:,} starts came within {SAME_OPTIMUM} of the log-likelihood.",
        )

    def _curve(self, rules: tuple[Rule, ...]) -> Curve:
        column = {name: values.to_numpy() for name, values in self.frame.items()}
        series = Series(label="BIC", values=column["bic"], marked=column["recommended"], hollow=~column["converged"])
        return Curve(
            name="bic",
            title=f"How many {self.noun}s?",
            caption=f"Each point is the best of {counted(self.effort.starts, 'start')}. Lower is better.",
            x=np.array(self.sizes, float),
            series=(series, Series(label="AIC", values=column["aic"], dashed=True)),
            x_label=f"Number of {self.noun}s",
            y_label="Criterion (lower is better)",
            rules=rules,
            marked_label="Lowest BIC",
            hollow_label="Not converged",
        )

    def _reading(self) -> tuple[str, ...]:
        ranked = self.frame["bic"].sort_values(kind="stable")
        if len(ranked) == 1:
            return (f"Only a model with {self.count(self.shown)} was fitted (BIC = {ranked.iloc[0]:,.1f}).",)
        lead = ranked.iloc[1] - ranked.iloc[0]
        runner_up = f"the next best, {self.count(ranked.index[1])} (a difference of {lead:,.1f})"
        verdict = f"Of {self.range_in_words}, BIC recommends {self.recommended}, " + (
            f"but the search was too unsure to rule out {runner_up}."
            if self.rival
            else f"with {evidence(lead)} evidence over {runner_up}."
        )
        gains = (self.frame["bic"].iloc[0] - self.frame["bic"]) / max(self.frame["bic"].iloc[0] - ranked.iloc[0], 1)
        if self.sizes[0] < (elbow := int((gains >= 0.95).idxmax())) < self.recommended:
            share = min(gains[elbow], 0.99)
            verdict += f" Just {elbow} {self.noun}s give {share:.0%} of the fall in BIC, and may be easier to read."
        if self.shown == self.recommended:
            return (verdict,)
        gap = ranked[self.shown] - ranked.iloc[0]
        return verdict, f"Shown here, as chosen: {self.count(self.shown)}, with a BIC that is higher by {gap:,.1f}."

    def _methods(self) -> str:
        screening, final = sample_sizes(self.family.resized(self.sizes[-1]), self.effort)
        samples = [f"starts were screened on a random sample of about {screening:,} events"] * (self.events > screening)
        samples += [f"the best were compared on about {final:,}"] * (self.events > final)
        large = f" To save time, {listed(samples)}; the final estimates use all events." if samples else ""
        row = self.frame.loc[self.shown]
        if len(self.sizes) == 1:
            why = "was the only one fitted"
        else:
            why = "had the lowest BIC" if row.recommended else f"was chosen by us (BIC favoured {self.recommended})"
        starts = counted(self.effort.starts, "starting point")
        ending = (
            f"it {'converged' if row.converged else 'had not converged at the limit'}, and its optimum was reached "
            f"from {counted(row.starts_at_best, 'starting point')}"
            if row.starts_at_best
            else f"no fit of this size improved on a smaller model, which stands in for it with {self.noun}s unused"
        )
        return (
            "Parameters were estimated by maximum likelihood with the EM algorithm, accelerated by SQUAREM (Varadhan & "
            f"Roland, 2008), from {starts} for each number of {self.noun}s, drawn at random or derived from the best "
            "models of neighbouring sizes. All ran briefly, and the best ran on until the log-likelihood rose by less "
            f"than a billionth of its value, or to a limit on iterations.{large}{self._likeness_methods()} Models "
            "were compared by BIC (Schwarz, 1978; n = number of events), read by the scale of Kass and Raftery (1995). "
            f"The model with {self.count(self.shown)} {why} (log-likelihood = {row.log_likelihood:,.2f}, "
            f"{counted(row.parameters, 'parameter')}, BIC = {row.bic:,.2f}); {ending}.{self._searches_methods()}"
        )

    def _likeness_methods(self) -> str:
        """Only mixtures that were started from the likeness of sessions record whether they were regrouped."""
        if "regrouped" not in self.arrays:
            return ""
        again = (
            f" As long sessions were sampled in stretches of {STRETCH} events, such starting points, and others made "
            "by splitting and dissolving the clusters found, were also fitted to the whole sessions."
        )
        return (
            " Further starting points came from Ward’s clustering of a sample of sessions by how they departed from a "
            f"common model.{again * bool(self.arrays['regrouped'][0])}"
        )

    def _searches_methods(self) -> str:
        if self.shown not in self.search_gaps.index:
            return ""
        gap = self.search_gaps[self.shown]
        doubt = ", so a better optimum may exist" * bool(2 * gap > SLIGHT)
        return (
            " The starting points were shared between two independent searches, whose log-likelihoods for this model "
            f"differed by {gap:,.1f}{' on the larger sample' * (self.events > self.effort.final)}{doubt}."
        )

    def _range_notices(self) -> list[Notice]:
        largest = self.sizes[-1]
        if largest < self.largest_asked:
            text = f"Models with more than {self.count(largest)} were left out: they have too many parameters"
            return [Notice("sizes_left_out", f"{text} for these {self.events:,} events. Merging rare codes helps.")]
        if self.recommended == largest and len(self.sizes) > 1 and largest < self.largest_allowed:
            text = (
                f"BIC is lowest at the end of the range, so more than {self.count(largest)} may fit better still. "
                f"Raise “Most {self.noun}s” to see, or prefer a smaller model that you can interpret."
            )
            return [Notice("edge_of_range", text, "info")]
        return []

    def _fit_notices(self) -> list[Notice]:
        row, name, notices = self.frame.loc[self.shown], f"The model with {self.count(self.shown)}", []
        if self.events < EVENTS_PER_PARAMETER * row.parameters:
            fewer = f"{self.noun}s or codes" if self.shown > 1 else "codes"
            text = (
                f"{name} has {row.parameters:,} parameters for {self.events:,} events. With under "
                f"{EVENTS_PER_PARAMETER} events for each, its probabilities are rough. Use fewer {fewer}."
            )
            notices.append(Notice("too_little_data", text))
        if not row.starts_at_best:
            text = f"No fit with {self.count(self.shown)} was better than that with fewer, which is shown in its place."
            notices.append(Notice("not_converged", f"{text} The other {self.noun}s are unused."))
        elif not row.converged:
            text = (
                f"{name} was still improving when fitting stopped, as happens in very large logs and with more "
                f"{self.noun}s than the data support. Raise “Starts” to let it run for longer."
            )
            notices.append(Notice("not_converged", text))
        return notices

    def _search_notices(self) -> list[Notice]:
        notices, gap = [], self.search_gaps.get(self.shown, 0)
        if 2 * gap > SLIGHT:
            text = (
                f"The best fit with {self.count(self.shown)} was not found reliably: two independent searches ended "
                f"{gap:,.1f} apart in log-likelihood, and the better is shown. Another seed may give other "
                f"{self.noun}s, so rely only on what several seeds agree on. Raising “Starts” helps."
            )
            notices.append(Notice("searches_differ", text))
        elif self.frame.loc[self.shown, "starts_at_best"] == 1 and self.shown > 1:
            text = f"The model with {self.count(self.shown)} was reached by one start only, so a better fit may exist."
            notices.append(Notice("lone_optimum", f"{text} Raise “Starts” to be surer."))
        if self.rival:
            text = (
                f"Another seed may recommend {self.count(self.rival)}: two searches for one size ended up to "
                f"{2 * self.search_gaps.max():,.1f} apart in BIC, which is more than the margin by which "
                f"{self.count(self.recommended)} won."
            )
            notices.append(Notice("unsure_size", text))
        return notices
