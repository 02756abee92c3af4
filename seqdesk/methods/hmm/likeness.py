"""Starting points for a mixture, from how alike whole sessions are.

Sessions are alike if they stray from the common model in the same way. No session is compared with itself, so a long
one cannot hold on to a cluster that it has helped to shape, as it does in EM.
"""

import numpy as np

from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.em import expected_counts
from seqdesk.methods.hmm.family import Floats
from seqdesk.methods.hmm.fits import Fit
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.mixture import Mixture

_MOST_SESSIONS = 300
_MOST_VALUES = 4_000_000  # sessions x a cluster's values


def alike_starts(
    family: Mixture, fit: Fit, sizes: range, log: Log, rng: np.random.Generator, progress: Progress
) -> dict[int, list[Fit]]:
    """Ward's clusters of some sessions, by size. The largest cluster of `fit` serves as the common model."""
    from scipy.cluster.hierarchy import fcluster, ward
    from scipy.spatial.distance import pdist

    weights, models = family.parts(fit.vector)
    counts = _session_counts(family.resized(1), models[weights.argmax()], log, rng, progress)
    places = _places(family.component.strays(counts))

    def start(size: int, axes: int) -> Fit:
        sized, clusters = family.resized(size), fcluster(ward(pdist(places[:, :axes])), size, "maxclust") - 1
        members = (clusters == np.arange(size)[:, None]).astype(float)
        return Fit(sized.loosened(sized.completed(np.append(members.sum(axis=1), members @ counts))))

    # Clusters span one axis fewer than their number, unless odd sessions take some up.
    return {size: [start(size, size - 1), start(size, size + 1)] if 1 < size <= len(counts) else [] for size in sizes}


def _session_counts(single: Mixture, model: Floats, log: Log, rng: np.random.Generator, progress: Progress) -> Floats:
    """Of sessions drawn by their length, as [session, value]."""
    most = min(log.session_count, _MOST_SESSIONS, _MOST_VALUES // len(model))
    drawn = rng.choice(log.session_count, most, replace=False, p=log.lengths / log.event_count)
    common, counts = single.loosened(np.append(1, model))[None], np.empty((most, len(model)))
    for row, session in enumerate(drawn):
        counts[row] = expected_counts(single, common, log.between(session, session + 1), progress.quiet())[0, 1:]
        progress((row + 1) / most)
    return counts


def _places(strays: Floats) -> Floats:
    """The sessions along the axes of their cosines, the main axis first."""
    products = strays @ strays.T
    lengths = np.maximum(np.sqrt(products.diagonal()), 1e-100)
    cosines = products / np.outer(lengths, lengths)
    np.fill_diagonal(cosines, 0)
    spreads, axes = np.linalg.eigh(cosines)
    return (axes * np.sqrt(np.maximum(spreads, 0)))[:, ::-1]
