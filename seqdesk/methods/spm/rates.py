"""Each actor's instances of each pattern, and the positions that were available for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from seqdesk.core.kernel import kernel
from seqdesk.core.matching import Limits
from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.result import Table
from seqdesk.core.sequences import Sequences
from seqdesk.methods.spm.frequent import Frequent, frequent_patterns
from seqdesk.methods.spm.instances import PATTERNS_AT_ONCE, count_in_blocks, pattern_chunks
from seqdesk.methods.spm.settings import MiningSettings
from seqdesk.methods.spm.significance import Floats
from seqdesk.methods.spm.tree import Indices, Rows
from seqdesk.methods.spm.wording import limits_in_words
from seqdesk.stats.actor_tests import ActorTest
from seqdesk.stats.actors import Units
from seqdesk.stats.histograms import Hits

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array


MOST_COLUMNS, MOST_CELLS = 1_000, 20_000_000
POSITIONS_METHODS = (
    "A pattern’s rate was its instances per available position: the places at which a pattern of its length fitted "
    "into a session within the limits."
)


@dataclass(frozen=True, eq=False)
class PatternRates:
    """Patterns come with the most frequent first."""

    frequent: Frequent
    units: Units
    patterns: pd.DataFrame  # pattern, length, support
    instances: csc_array  # [unit, pattern]
    positions: Floats  # [unit, length - 1]
    spread_positions: Floats | None  # with gaps: the same for codes as far apart as they may be

    @classmethod
    def of(cls, sequences: Sequences, settings: MiningSettings, units: Units, progress: Progress) -> PatternRates:
        frequent = frequent_patterns(sequences, settings, progress.part(0, 0.3, "Mining"), PATTERNS_AT_ONCE)
        tree, listed = frequent.tree, frequent.listed
        rows = tree.rows(listed)
        instances = _instances(sequences, rows, frequent, units, progress.part(0.3, 1, "Counting instances"))
        order = np.lexsort((-instances.sum(axis=0), -tree.sessions[listed] * (not frequent.by_occurrences)))
        listed, instances = listed[order], instances[:, order]
        patterns = pd.DataFrame({"pattern": tree.labels(sequences.names, listed), "length": tree.length[listed]})
        patterns["support"] = tree.sessions[listed] / sequences.session_count
        tight, *spread = (
            units.sums(_positions(sequences, rows.shape[1], frequent.limits, stride, progress.part(1, 1)))
            for stride in sorted({1, frequent.limits.max_gap})
        )
        return cls(frequent, units, patterns, instances, tight, spread[0] if spread else None)

    @property
    def position_column(self) -> Indices:
        return self.patterns["length"].to_numpy() - 1

    def tested[Test: ActorTest](self, test: Callable[[Floats, Progress], Test], progress: Progress) -> Test:
        """Run `test(positions, progress)`.

        With gaps, how much room a pattern needs is unknown, and a wrong guess would favour short or long sessions. So
        a result must hold for the least room and for the most.
        """
        if self.spread_positions is None:
            return test(self.positions, progress)
        tight, spread = test(self.positions, progress.part(0, 0.5)), test(self.spread_positions, progress.part(0.5, 1))
        agree = tight.z * spread.z > 0
        tested = np.where(np.isnan(tight.p), np.nan, 1.0)
        both = (
            " As gaps were allowed, the test was run with the positions available to adjacent codes and with those "
            "available at the widest gap, and the weaker result was kept."
        )
        return replace(
            tight,
            z=np.where(agree, np.sign(tight.z) * np.minimum(abs(tight.z), abs(spread.z)), 0 * tested),
            p=np.where(agree, np.maximum(tight.p, spread.p), tested),
            p_adjusted=np.where(agree, np.maximum(tight.p_adjusted, spread.p_adjusted), tested),
            significant=agree & tight.significant & spread.significant,
            methods=tight.methods and tight.methods + both,
        )

    def actor_table(self, sequences: Sequences, **known: pd.Series | Floats) -> Table:
        """Wide, for other software. Headings wrap the patterns, so that no code can be taken for another column."""
        shown = min(len(self.patterns), MOST_COLUMNS, MOST_CELLS // max(len(self.units), 1))
        who = pd.DataFrame({"actor": sequences.actor_names[self.units.actor].astype(str), **known})
        positions = pd.DataFrame(self.positions).rename(columns=lambda column: f"positions (length {column + 1})")
        headings = [f"instances ({pattern})" for pattern in self.patterns["pattern"][:shown]]
        counts = pd.DataFrame(self.instances[:, :shown].astype(np.int32).toarray(), columns=headings)
        cut = f" Only the {shown:,} most frequent patterns are shown." if shown < len(self.patterns) else ""
        return Table(
            name="actor_patterns",
            title="Actor by pattern",
            frame=pd.concat([who, positions, counts], axis=1),
            note=f"Instances of patterns {limits_in_words(self.frequent.query)}. For a rate, divide by the positions "
            f"available to a pattern of that length.{cut}",
            labels={heading: heading for heading in headings},
            main_columns=(*who, *headings, *positions),
            supplementary=True,
        )


def _instances(sequences: Sequences, rows: Rows, frequent: Frequent, units: Units, progress: Progress) -> csc_array:
    from scipy.sparse import csc_array, hstack, vstack

    parts = [csc_array((len(units), 0))]
    for chunk, stage in pattern_chunks(len(rows), rows.shape[1] * sequences.code_count, progress):
        add_up = partial(_by_stretch, units, len(rows[chunk]))
        owners, blocks = zip(*count_in_blocks(sequences, rows[chunk], frequent.limits, add_up, stage), strict=True)
        stretches = vstack(blocks, format="csr")
        progress.check()
        by_unit = replace(units, of_session=np.concatenate(owners)).sums(stretches)
        progress.check()
        parts.append(by_unit.tocsc())
    return hstack(parts, format="csc")


def _by_stretch(units: Units, patterns: int, hits: Hits, sessions: slice) -> tuple[Indices, csr_array]:
    """For each stretch of neighbouring sessions of one unit: that unit, and its instances of each pattern."""
    from scipy.sparse import csr_array, eye_array

    owners = units.of_session[sessions]
    firsts = np.flatnonzero(np.diff(owners, prepend=-2))
    amounts = hits.amounts if len(hits.amounts) else np.ones(len(hits.statistics), np.int32)
    matrix = csr_array((amounts, hits.statistics, hits.offsets[np.append(firsts, -1)]), (len(firsts), patterns))
    # The product adds up a row's repeated patterns without sorting them, as sum_duplicates would.
    return owners[firsts], matrix @ eye_array(patterns, dtype=amounts.dtype, format="csr")


def _positions(sequences: Sequences, longest: int, limits: Limits, stride: int, progress: Progress) -> Floats:
    times = limits.times(sequences)

    def count(block: tuple[int, int]) -> Floats:
        positions = np.zeros((block[1] - block[0], longest))
        _count_positions(times, sequences.offsets[block[0] : block[1] + 1], limits, stride, positions)
        return positions

    return np.concatenate(list(map_blocks(count, session_blocks(sequences.offsets, 1_000_000), progress)))


@kernel
def _count_positions(times: Floats, offsets: Indices, limits: Limits, stride: int, positions: Floats) -> None:
    """positions[session, length - 1]: the starts from which so many codes, `stride` apart, fit within the limits."""
    for session in range(len(offsets) - 1):
        for start in range(offsets[session], offsets[session + 1]):
            positions[session, 0] += 1
            for step in range(1, positions.shape[1]):
                event = start + step * stride
                if event >= offsets[session + 1] or (
                    len(times) > 0
                    and (
                        times[event] - times[event - stride] > limits.time_gap
                        or times[event] - times[start] > limits.time_span
                    )
                ):
                    break
                positions[session, step] += 1
