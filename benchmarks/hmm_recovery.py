"""Do the models find what was planted, nothing where nothing was, and the best known fits of the public data?

python -m benchmarks.hmm_recovery [planted] [long] [groups] [reference]
"""

import sys
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.hmm_logs import agreement, drawn, planted_chain, planted_model, variants
from benchmarks.measuring import print_table, rate
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.clusters import CLUSTERS
from seqdesk.methods.hmm.states import STATES
from tests.reference import SHARED, dataset, expected

LOGS, NULL_LOGS, SEEDS = 10, 400, 10
LONG_CASES = (  # model, clusters, sessions, their length, codes, spread
    ("markov", 3, 12, 80_000, 40, 0.22),
    ("markov", 5, 60, 20_000, 30, 0.15),
    ("markov", 5, 200, 3_000, 30, 0.25),
    ("markov", 5, 300, 400, 25, 0.5),
    ("markov", 4, 30, 10_000, 100, 0.5),
    ("hmm", 3, 24, 15_000, 30, 0.06),
    ("hmm", 5, 60, 2_000, 30, 0.25),
)
Rows = Iterator[list[object]]


def states_found(states: int, rng: np.random.Generator) -> tuple[int, float]:
    sequences, truth, _ = drawn([planted_model(states, 8, rng)], 100, 41, rng)
    paths = STATES.execute(sequences, STATES.settings(folds=None)).derived
    return paths.code_count, agreement(paths.codes, truth)


def clusters_found(model: str, clusters: int, rng: np.random.Generator) -> tuple[int, float]:
    if model == "markov":
        planted = [planted_chain(5, rng) for _ in range(clusters)]
    else:
        planted = [planted_model(2, 6, rng) for _ in range(clusters)]
        planted = [kind._replace(emissions=rng.permuted(kind.emissions, axis=1)) for kind in planted]
    sequences, _, truth = drawn(planted, 150, 41, rng)
    column = CLUSTERS.execute(sequences, CLUSTERS.settings(model=model)).attributes["Cluster"].cat
    return len(column.categories), agreement(column.codes.to_numpy(), truth)


def planted_rows() -> Rows:
    cases = [("States", size, states_found, ()) for size in (1, 2, 3, 4, 5)]
    cases += [("Markov clusters", size, clusters_found, ("markov",)) for size in (1, 2, 3, 4)]
    cases += [("Hidden Markov clusters", size, clusters_found, ("hmm",)) for size in (1, 2, 3)]
    for case, (name, size, find, options) in enumerate(cases):
        sizes, agreements = np.array([find(*options, size, np.random.default_rng([case, n])) for n in range(LOGS)]).T
        yield [name, size, f"{np.sum(sizes == size)} of {LOGS}", f"{agreements.mean():.0%}"]


def long_rows() -> Rows:
    """Clusters that whole sessions tell apart, but short stretches of them hardly do."""
    for case, (model, count, sessions, length, codes, spread) in enumerate(LONG_CASES):
        agreements = np.empty(LOGS)
        for number in range(LOGS):
            rng = np.random.default_rng([case, number])
            shared = planted_chain(codes, rng) if model == "markov" else planted_model(2, codes, rng)
            sequences, _, truth = drawn(variants(shared, count, spread, rng), sessions, length, rng)
            result = CLUSTERS.execute(sequences, CLUSTERS.settings(model=model, clusters=len(set(truth))))
            agreements[number] = agreement(result.attributes["Cluster"].cat.codes.to_numpy(), truth)
        found = f"{np.sum(agreements == 1)} of {LOGS}", f"{agreements.mean():.0%}"
        kind = "Markov" if model == "markov" else "Hidden Markov"
        yield [kind, count, f"{sessions} x {length:,}", codes, spread, *found]


def group_rows() -> Rows:
    """Actors have their own habits of state use, and groups are dealt to them at random."""
    hits = np.zeros(2, int)
    for number in range(NULL_LOGS):
        rng = np.random.default_rng(number)
        shared = planted_model(3, 6, rng)
        habits = [shared._replace(transitions=0.7 * np.eye(3) + 0.3 * rng.dirichlet(np.ones(3))) for _ in range(20)]
        logs, _, actors = drawn(habits, 100, 20, rng)
        attributes = {"group": np.where(actors % 2, "a", "b"), "grade": rng.normal(size=20)[actors]}
        sequences = Sequences.from_arrays(logs.codes, logs.offsets, logs.names, None, actors, attributes)
        settings = STATES.settings(min_states=3, max_states=3, restarts=8, folds=None, outcome="grade", seed=number)
        result = STATES.execute(sequences, settings)
        hits += [result.table(name).frame["significant"].any() for name in ("group_differences", "outcome")]
    yield ["Two equal groups", rate(hits[0], NULL_LOGS)]
    yield ["An unrelated outcome", rate(hits[1], NULL_LOGS)]


def reference_rows() -> Rows:
    for name in ("dialogue", "engagement"):
        sequences, known = dataset(name), expected(name, "hmm_fit")
        start = time.process_time()
        results = [STATES.execute(sequences, STATES.settings(seed=seed, folds=None)) for seed in range(1, SEEDS + 1)]
        each = (time.process_time() - start) / SEEDS
        fits = np.array([result.table("models").frame["log_likelihood"][1:] for result in results])
        for row, found in zip(known.itertuples(), fits.T, strict=True):
            reached = f"{np.sum(found >= row.log_likelihood - 0.1)} of {SEEDS}"
            gaps = f"{found.min() - row.log_likelihood:+.3f}", f"{found.min() - row.seqhmm_log_likelihood:+.3f}"
            yield [name, row.states, reached, *gaps, f"{each:.1f}"]


if __name__ == "__main__":
    studies = sys.argv[1:] or ["planted", "long", "groups"] + ["reference"] * SHARED.is_dir()
    if "planted" in studies:
        print_table(["Planted", "Number", "BIC picks it", "Assigned rightly"], planted_rows())
    if "long" in studies:
        headings = "Clusters", "Number", "Sessions x events", "Codes", "Spread", "Found", "Assigned rightly"
        print_table(headings, long_rows())
    if "groups" in studies:
        print_table(["Nothing to find", "Logs with a discovery"], group_rows())
    if "reference" in studies:
        headings = "Data", "States", "Seeds at the best known fit", "Worst less best known", "Worst less seqHMM"
        print_table([*headings, "Processor seconds for 1 to 6 states"], reference_rows())
