"""Logs drawn from known hidden Markov models and from known mixtures."""

import numba
import numpy as np

from benchmarks.logs import code_names
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.hidden import Model


def planted_model(states: int, codes: int, rng: np.random.Generator, staying: float = 0.75) -> Model:
    """Each state gives codes of its own 70% of the time, and otherwise any. It needs as many codes as states."""
    own = (np.arange(codes) % states == np.arange(states)[:, None]) * rng.uniform(0.5, 1.5, (states, codes))
    emissions = 0.7 * own / own.sum(axis=1, keepdims=True) + 0.3 / codes
    transitions = staying * np.eye(states) + (1 - staying) * rng.dirichlet(np.full(states, 3.0), states)
    return Model(rng.dirichlet(np.full(states, 5.0)), transitions, emissions)


def planted_chain(codes: int, rng: np.random.Generator) -> Model:
    """A Markov chain: a hidden Markov model in which each state has one code."""
    return Model(rng.dirichlet(np.full(codes, 5.0)), rng.dirichlet(np.full(codes, 2.0), codes), np.eye(codes))


def variants(model: Model, count: int, spread: float, rng: np.random.Generator) -> list[Model]:
    """Models whose transitions and emissions are each this one's times log-normal noise."""

    def varied(rows: np.ndarray) -> np.ndarray:
        tilted = rows * np.exp(rng.normal(0, spread, rows.shape))
        return tilted / tilted.sum(axis=1, keepdims=True)

    return [Model(model.initial, varied(model.transitions), varied(model.emissions)) for _ in range(count)]


def drawn(
    models: list[Model], sessions: int, length: int, rng: np.random.Generator, **columns: object
) -> tuple[Sequences, np.ndarray, np.ndarray]:
    """Sessions that each follow one of the models, the state of each event and the model of each session."""
    kinds = rng.integers(len(models), size=sessions)
    codes, states = np.empty((2, sessions, length), np.int32)
    _draw(*(np.cumsum(part, axis=-1) for part in zip(*models, strict=True)), kinds, rng, codes, states)
    names = code_names(models[0].emissions.shape[1])
    return (
        Sequences.from_arrays(codes.ravel(), np.arange(sessions + 1) * length, names, **columns),
        states.ravel(),
        kinds,
    )


def agreement(found: np.ndarray, truth: np.ndarray) -> float:
    """The share of equal labels under the best matching of the two sets of labels."""
    from scipy.optimize import linear_sum_assignment

    table = np.zeros((found.max() + 1, truth.max() + 1))
    np.add.at(table, (found, truth), 1)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(truth))


@numba.njit(cache=True)
def _draw(initial, transitions, emissions, kinds, rng, codes, states):
    for session in range(len(kinds)):
        kind = kinds[session]
        ahead = initial[kind]
        for position in range(codes.shape[1]):
            state = states[session, position] = (ahead[:-1] < rng.random()).sum()
            codes[session, position] = (emissions[kind, state, :-1] < rng.random()).sum()
            ahead = transitions[kind, state]
