"""A fitted model as an hmmlearn CategoricalHMM, which decodes, scores and samples.

hmmlearn takes a Python call for each session. So sessions are joined into one sequence with a separator after each,
and the model gets one more state, which alone gives the separator and leads on by the initial probabilities.
Every path keeps its probability, but for a factor of one half for each event.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.hidden import Model
from seqdesk.methods.hmm.log import Log

MOST_CELLS = 150_000_000  # events x states in one session; decoding holds two floats for each


def check_decodable(log: Log, states: int) -> None:
    if log.longest * (states + 1) > MOST_CELLS:
        raise UserError(
            f"A session of {log.longest:,} events is too long for {states} states. Lower “Most states” to "
            f"{MOST_CELLS // log.longest - 1}, or split the sessions at idle gaps."
        )


def categorical_hmm(model: Model) -> Any:
    """An instance of hmmlearn's CategoricalHMM with these probabilities."""
    fitted = _model_class()(len(model.initial), n_features=model.emissions.shape[1], implementation="scaling")
    fitted.startprob_, fitted.transmat_, fitted.emissionprob_ = model
    return fitted


def load_hmmlearn(progress: Progress) -> None:
    """Importing takes a second or more, which must not delay Cancel."""
    _abandonable(_model_class, progress)


def viterbi(model: Model, log: Log, progress: Progress) -> NDArray[np.int32]:
    """The likeliest path of states through each session."""
    load_hmmlearn(progress)
    fitted, path = categorical_hmm(_with_separator(model)), np.empty(log.event_count, np.int32)

    def decode(block: Log) -> None:
        states = fitted.decode(_joined(block, model))[1]
        path[block.offsets[0] : block.offsets[-1]] = states[states < len(model.initial)]

    list(map_blocks(lambda block: _abandonable(lambda: decode(block), progress), log.blocks(), progress))
    return path


def score(model: Model, log: Log) -> float:
    """The log-likelihood of a log of modest size."""
    return float(categorical_hmm(_with_separator(model)).score(_joined(log, model)) + log.event_count * np.log(2))


def simulate(model: Model, names: tuple[str, ...], lengths: NDArray[np.int64], seed: int) -> Sequences:
    """Sessions of these lengths, drawn from the model. Slow: for a few thousand events."""
    fitted, random = categorical_hmm(model), np.random.RandomState(seed)
    codes = [fitted.sample(length, random)[0][:, 0] for length in lengths]
    return Sequences.from_arrays(np.concatenate(codes), np.append(0, np.cumsum(lengths)), names)


@cache
def _model_class() -> Any:
    from hmmlearn.hmm import CategoricalHMM

    class LookUpHMM(CategoricalHMM):
        def _compute_log_likelihood(self, codes: NDArray[np.int32]) -> NDArray[np.float64]:
            """Takes the logarithm of each probability once, rather than once for each event."""
            with np.errstate(divide="ignore"):
                return np.log(self.emissionprob_.T).take(codes[:, 0], axis=0)

    return LookUpHMM


def _with_separator(model: Model) -> Model:
    initial = np.append(model.initial, 0)
    transitions = np.vstack([np.pad(model.transitions, ((0, 0), (0, 1)), constant_values=1) / 2, initial])
    emissions = np.pad(model.emissions, (0, 1))
    emissions[-1, -1] = 1
    return Model(initial, transitions, emissions)


def _joined(log: Log, model: Model) -> NDArray[np.int32]:
    codes = log.codes[log.offsets[0] : log.offsets[-1]]
    return np.insert(codes, log.offsets[1:] - log.offsets[0], model.emissions.shape[1])[:, None]


def _abandonable[Outcome](work: Callable[[], Outcome], progress: Progress) -> Outcome:
    """Make a library call that cannot be interrupted on a thread of its own, which Cancel leaves to run out."""
    future: Future[Outcome] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run).start()
    while wait([future], 0.05).not_done:
        progress.check()
    return future.result()
