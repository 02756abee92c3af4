"""The numbers behind the comparison of groups."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from seqdesk.core.figures import Flags
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Grouping
from seqdesk.methods.tna.centrality import centralities
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.resampling import require_room
from seqdesk.methods.tna.stacks import each_network, ranks
from seqdesk.stats.actor_contrasts import Contrast
from seqdesk.stats.actor_tests import RateComparison, compare_rates
from seqdesk.stats.actors import Floats, Units, ratio, resample_blocks
from seqdesk.stats.max_t import ZERO, plain_test, share_reaching, tally

if TYPE_CHECKING:
    from scipy.sparse import csc_array


@dataclass(frozen=True, eq=False)
class Differences:
    """Of edges, as [pair, from, to], or of centralities, as [pair, measure, node]. NaN is undefined or untested."""

    values: Floats  # by group, not by pair
    difference: Floats
    effect_size: Floats  # the difference over its standard deviation under permutation
    p: Floats
    p_adjusted: Floats


@dataclass(frozen=True, eq=False)
class Comparison:
    model: Model
    grouping: Grouping
    units: Units
    measures: tuple[str, ...]
    alpha: float
    corrected: bool
    test: RateComparison
    totals: Floats  # [group, from, to]
    edges: Differences
    nodes: Differences

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(self.grouping.labels[a], self.grouping.labels[b]) for a, b in self.test.pairs]

    def significant(self, found: Differences) -> Flags:
        return (found.p_adjusted if self.corrected else found.p) < self.alpha


def find_differences(
    model: Model,
    units: Units,
    measures: tuple[str, ...],
    iterations: int,
    seed: int,
    alpha: float,
    progress: Progress,
) -> tuple[RateComparison, Floats, Differences, Differences]:
    """The test of the rates, each group's totals, and the differences in edges and in centralities."""
    sums = model.sums(units, progress.part(0, 0.05, "Counting transitions"))
    size, groups = model.size, int(units.group.max()) + 1
    require_room(groups * (groups - 1) // 2 * size * max(len(measures) * iterations, 8 * size))
    progress.check()
    opportunities, column = model.opportunities(sums)
    share = 0.3 if measures else 1.0
    stage = progress.part(0.05, share, "Permuting actors")
    test = compare_rates(
        units, sums, opportunities, stage, denominator_of=column, iterations=iterations, seed=seed, alpha=alpha
    )
    arrays = test.rates, test.difference, test.effect_size, test.p_plain, np.maximum(test.p_plain, test.p_adjusted)
    edges = Differences(*(values.reshape(-1, size, size) for values in arrays))
    totals = units.group_sums(sums).reshape(groups, size, size)
    first, second = np.triu_indices(groups, 1)
    central = centralities(model.rates(totals), model.settings, measures, progress)
    nodes = Differences(central, central[first] - central[second], *np.full((3, *central[first].shape), np.nan))
    tested = np.flatnonzero(np.isfinite(test.p).any(axis=1))
    if measures and len(tested):
        stage, sizes = progress.part(share, 1, "Testing centralities"), []
        for done, pair in enumerate(tested):
            part, observed = stage.part(done / len(tested), (done + 1) / len(tested)), nodes.difference[pair]
            null = _permuted(model, sums, Contrast.of(units, *test.pairs[pair]), measures, iterations, seed, part)
            nodes.p[pair], nodes.effect_size[pair] = plain_test(tally(np.moveaxis(null, 0, -1), observed), observed)
            sizes.append(_standardised(np.concatenate([observed[None], null])))
        z = np.stack(sizes, axis=1)
        corrected = np.maximum(nodes.p[tested], share_reaching(z[1:].max(axis=(1, 2, 3)), z[0]))
        # Centralities follow from edges, so they can differ only if the networks do: one error rate covers both.
        nodes.p_adjusted[tested] = np.maximum(corrected, overall_p(edges))
    return test, totals, edges, nodes


def overall_p(edges: Differences) -> float:
    return float(np.fmin.reduce(edges.p_adjusted, axis=None, initial=np.nan))


def _permuted(
    model: Model,
    sums: csc_array,
    contrast: Contrast,
    measures: tuple[str, ...],
    iterations: int,
    seed: int,
    progress: Progress,
) -> Floats:
    """The differences in centrality, as [permutation, measure, node]."""
    sums = sums[np.concatenate([contrast.single, contrast.first, contrast.second])]
    both = model.totals(sums)

    def differences(totals: Floats) -> Floats:
        halves = model.rates(totals), model.rates(model.rest(both, totals))
        return np.subtract(*(centralities(half, model.settings, measures, progress) for half in halves))

    def permute(block: tuple[np.uint64, int]) -> Floats:
        single, paired = contrast.labels(*block)
        labels = np.concatenate([single, paired, 1 - paired]) if len(paired) else single
        return each_network(differences, model.totals(sums, labels), progress)

    blocks = resample_blocks(iterations, sums, seed)
    return np.concatenate(list(map_blocks(permute, blocks, progress)))


def _standardised(differences: Floats) -> Floats:
    """Sizes on the scale of a normal z. The observed one takes part, which keeps the test exact.

    A betweenness that hardly ever moves would, over its standard deviation, top every permutation in which it does.
    So zeros stay out of the scale, and a rare move counts as the z that is just as rare.
    """
    from scipy.special import ndtri

    sizes = np.where(np.abs(differences) > ZERO, np.abs(differences), 0)
    scaled = ratio(sizes, np.sqrt(ratio((sizes**2).sum(axis=0), np.count_nonzero(sizes, axis=0))))
    return np.maximum(scaled, ndtri(0.5 + (ranks(scaled.round(9).T).T - 0.5) / (2 * len(sizes))))
