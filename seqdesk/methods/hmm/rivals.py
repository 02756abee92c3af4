"""Are hidden states needed? The models beside a plain Markov chain, by BIC and by cross-validation."""

import numpy as np
import pandas as pd

from seqdesk.core.figures import Curve, Rule, Series
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted
from seqdesk.methods.hmm.chain import Chain, code_shares
from seqdesk.methods.hmm.search import bic
from seqdesk.methods.hmm.selection import LABELS, SLIGHT, Choice, evidence
from seqdesk.methods.hmm.validation import simplest_of_the_best

CHAIN = "Markov chain"


class Rivals:
    def __init__(self, choice: Choice, sequences: Sequences, folds_asked: int | None) -> None:
        chain = Chain(sequences)
        self._choice, self._sequences, self._folds_asked = choice, sequences, folds_asked
        self._held_out = choice.arrays["held_out"]
        self._sampled, self._scored = choice.arrays["held_out_events"][[0, -1]].tolist()
        fit = np.append(choice.frame["log_likelihood"], chain.log_likelihood)
        parameters = np.append(choice.frame["parameters"], chain.free_parameters)
        columns = {
            "model": [*(counted(size, "hidden state") for size in choice.sizes), CHAIN],
            "log_likelihood": fit,
            "parameters": parameters,
            "aic": 2 * parameters - 2 * fit,
            "bic": bic(fit, parameters, choice.events),
        }
        if len(self._held_out):
            total = self._held_out.sum(axis=0)
            columns |= {"held_out_log_likelihood": total, "held_out_per_event": total / self._scored}
        self._frame = pd.DataFrame(columns)
        self.chain_bic = float(self._frame["bic"].iloc[-1])

    def section(self) -> Result:
        lead = self.chain_bic - self._choice.frame["bic"].min()
        notices = self._no_order()
        if not notices and lead <= SLIGHT:
            text = (
                "A plain Markov chain, in which each code depends only on the one before, explains these data "
                f"{'better than' if lead < -SLIGHT else 'as well as'} any of these models, by BIC. They are no "
                "evidence of hidden states; a transition network may be the simpler account."
            )
            notices.append(Notice("chain_as_good", text))
        elif not notices and self._matched_by_chain:
            text = (
                f"A plain Markov chain predicts held-out actors at least as well as {self._matched_by_chain}, though "
                "its BIC is worse. Take the states as a compact summary, not as proof of hidden phases."
            )
            notices.append(Notice("chain_predicts", text))
        if self._folds_asked and not len(self._held_out):
            notices.append(
                Notice("no_validation", "Cross-validation needs at least two actors who share a code.", "info")
            )
        best = counted(self._choice.recommended, "state")
        reading = (
            f"A plain Markov chain fits about as well as {best} (their BICs differ by {abs(lead):,.1f})."
            if abs(lead) <= SLIGHT
            else f"A plain Markov chain fits {'worse' if lead > 0 else 'better'} than {best} ({evidence(lead)} "
            f"evidence: a difference in BIC of {abs(lead):,.1f})."
        )
        methods = f"A first-order Markov chain was fitted for comparison (BIC = {self.chain_bic:,.2f})."
        if not len(self._held_out):
            return Result(reading=(reading,), methods=methods, tables=(self._table(),), notices=tuple(notices))
        return Result(
            reading=(f"{reading} {self._validation_reading()}",),
            methods=f"{methods} {self._validation_methods()}",
            figures=(self._curve(),),
            tables=(self._table(),),
            notices=tuple(notices),
        )

    def _no_order(self) -> list[Notice]:
        """The model of one state is judged even where the range leaves it out."""
        shares, events = code_shares(self._sequences), self._choice.events
        shares = shares[shares > 0]
        if bic(events * np.sum(shares * np.log(shares)), len(shares) - 1, events) > self._frame["bic"].min() + 1e-3:
            return []
        text = "No hidden states were found: by BIC, one state, in which order does not matter, explains the data best."
        return [Notice("no_states", text)]

    @property
    def _matched_by_chain(self) -> str:
        """The models that predict no better than the chain, in words; empty if the recommended one is better."""
        *models, chain = self._held_out.sum(axis=0)
        recommended = self._choice.recommended
        if not len(self._held_out) or chain < models[self._choice.sizes.index(recommended)]:
            return ""
        return "any of these models" if chain >= max(models) else f"the recommended {counted(recommended, 'state')}"

    @property
    def _on_sample(self) -> str:
        return f", on a random sample of {self._sampled:,} events" * (self._sampled < self._choice.events)

    @property
    def _unscored(self) -> str:
        left = self._sampled - self._scored
        text = (
            f" Codes that occurred in one fold only ({counted(left, 'event')}) were not scored, and broke the session."
        )
        return text * (left > 0)

    def _validation_reading(self) -> str:
        models = self._held_out[:, :-1]
        size, best = (self._choice.sizes[at] for at in (simplest_of_the_best(models), models.sum(axis=0).argmax()))
        near = f" (the fewest that come within one standard error of the best, {best})" * (size != best)
        matched = self._matched_by_chain
        chain = f", but the chain predicts held-out actors at least as well as {matched}" * bool(matched)
        return f"Among the hidden Markov models, cross-validation favours {counted(size, 'state')}{near}{chain}."

    def _validation_methods(self) -> str:
        return (
            f"Models were also compared by {len(self._held_out)}-fold cross-validation over whole actors"
            f"{self._on_sample}; each fold was fitted afresh, and one pseudo-event was added to each distribution "
            f"before scoring.{self._unscored}"
        )

    def _table(self) -> Table:
        validated = f" Held out: higher is better; {len(self._held_out)} folds of whole actors{self._on_sample}."
        validated += self._unscored
        return Table(
            name="comparison",
            title="Beside a Markov chain",
            frame=self._frame,
            labels=LABELS
            | {"held_out_log_likelihood": "Held-out log-likelihood", "held_out_per_event": "Held out, per event"},
            note=f"Lower AIC and BIC are better.{validated if len(self._held_out) else ''}",
        )

    def _curve(self) -> Curve:
        *models, chain = self._frame["held_out_per_event"]
        favoured = np.arange(len(models)) == simplest_of_the_best(self._held_out[:, :-1])
        return Curve(
            name="cross_validation",
            title="Cross-validation",
            caption=f"How well each model predicts held-out actors{self._on_sample}. Higher is better.",
            x=np.array(self._choice.sizes, float),
            series=(Series(label="Hidden Markov model", values=np.array(models), marked=favoured),),
            x_label="Number of states",
            y_label="Held-out log-likelihood per event",
            rules=(Rule(value=chain, label=CHAIN),),
            marked_label="Simplest of the best",
        )
