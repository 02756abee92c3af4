"""The analysis of kinds of sessions, by mixtures of Markov chains or of hidden Markov models."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seqdesk.core.analysis import Analysis
from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, listed, percent
from seqdesk.methods.hmm.chain import Chain, code_shares
from seqdesk.methods.hmm.cluster_views import Clusters
from seqdesk.methods.hmm.costs import SECONDS_PER_VALUE, seconds_per_event, stage_costs
from seqdesk.methods.hmm.fits import Effort
from seqdesk.methods.hmm.hidden import Hidden
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.mixture import Mixture
from seqdesk.methods.hmm.references import HELSKE
from seqdesk.methods.hmm.regrouping import regrouping_cost
from seqdesk.methods.hmm.search import search
from seqdesk.methods.hmm.sections import described, joined, labelled
from seqdesk.methods.hmm.selection import MOST_PARAMETERS, Arrays, Choice, feasible_sizes, stored
from seqdesk.methods.hmm.settings import MOST_CLUSTERS, ClusterSettings
from seqdesk.methods.hmm.use import Use, check_attributes

_FEW_SESSIONS = 5


def run(sequences: Sequences, settings: ClusterSettings, progress: Progress) -> Result:
    family, sessions = _family(sequences, settings), sequences.session_count
    if sessions < max(settings.min_clusters, 2):
        raise UserError(
            f"{counted(sessions, 'session')} cannot be sorted into {max(settings.min_clusters, 2)} clusters. Split "
            "the data into more sessions, or look for hidden states within them."
        )
    asked = range(settings.min_clusters, min(settings.max_clusters, sessions) + 1)
    sizes = feasible_sizes(family, asked, sequences, "cluster")
    check_attributes(sequences, settings)
    rng, stage = np.random.default_rng(settings.seed), progress.part(0, 0.9, "Fitting models")
    log, effort = family.log_of(sequences), _effort(settings)
    arrays = stored(search(family, sizes, log, effort, rng, stage))
    arrays["regrouped"] = np.array([regrouping_cost(log, effort) > 0])
    return _present(sequences, settings, progress.part(0.9, 1), arrays)


def revise(sequences: Sequences, settings: ClusterSettings, progress: Progress, last: Result) -> Result:
    return _present(sequences, settings, progress, last.arrays)


def estimate(sequences: Sequences, settings: ClusterSettings) -> float:
    events, codes, chains = sequences.event_count, sequences.code_count, settings.model == "markov"
    per_event = 2e-9 + 7e-11 * min(codes, 200) if chains else seconds_per_event(settings.states)
    parameters = codes * (codes if chains else settings.states)
    largest = min(settings.max_clusters, min(events, MOST_PARAMETERS) // parameters)
    screening, finals, finish = stage_costs(events, _effort(settings), per_event, SECONDS_PER_VALUE * parameters)
    regrouping = regrouping_cost(Log.of(sequences), _effort(settings)) * per_event
    return 1 + float((screening + finals + regrouping) * sum(range(largest + 1)) + finish * largest)


def _effort(settings: ClusterSettings) -> Effort:
    """Mixtures can have many optima of nearly equal fit, which shows when two searches end apart."""
    effort = Effort(settings.restarts, searches=2)
    if settings.model == "hmm":
        return effort
    # A pass over the events costs chains a fraction of what it costs hidden states, so they can have more.
    return replace(effort, screening=100_000, heats=(10, 30), work=2e5, overtime=12)


def _family(sequences: Sequences, settings: ClusterSettings) -> Mixture:
    return Mixture(
        1, Chain(sequences) if settings.model == "markov" else Hidden(settings.states, code_shares(sequences))
    )


def _present(sequences: Sequences, settings: ClusterSettings, progress: Progress, arrays: Arrays) -> Result:
    family, effort, most = _family(sequences, settings), _effort(settings), min(MOST_CLUSTERS, sequences.session_count)
    largest = min(settings.max_clusters, most)
    choice = Choice(family, arrays, "cluster", sequences.event_count, effort, largest, most, settings.clusters)
    stage = progress.part(0, 0.5, "Assigning sessions")
    clusters = Clusters.assign(family.resized(choice.shown), choice.vector, sequences, stage)
    kind = (
        "first-order Markov chains" if settings.model == "markov" else f"{settings.states}-state hidden Markov models"
    )
    opening = Result(
        reading=(),
        methods=f"We fitted mixtures of {kind} (Helske & Helske, 2019) with {choice.range_in_words} to "
        f"{described(sequences)}, taking each session to come from one cluster.",
        references=(HELSKE,),
        figures=clusters.figures() if choice.shown > 1 else (),
    )
    progress(0.6)
    use = Use(sequences, settings, np.eye(choice.shown)[clusters.of_session], clusters.names, "cluster", "sessions")
    return joined(
        opening,
        choice.section(),
        _clusters_section(clusters),
        use.section(progress.part(0.7, 1)),
        Result(reading=(), methods="", tables=clusters.exports()),
        arrays=arrays,
        attributes=pd.DataFrame({clusters.attribute: labelled(clusters.of_session, clusters.names)}),
    )


def _clusters_section(clusters: Clusters) -> Result:
    table = clusters.table()
    frame, mean = table.frame, float(clusters.certainty.mean())
    if len(frame) == 1:
        reading = "With one cluster, all sessions are taken to be of one kind."
        return Result(reading=(reading,), methods="", tables=(replace(table, supplementary=True),))
    profiles = [
        f"{row.cluster} holds {percent(row.share)} of the sessions{f', with more {row.typical}' * bool(row.typical)}."
        for row in frame.itertuples()
    ]
    notices = []
    if mean < 0.7:
        text = f"The clusters overlap: on average, a session’s cluster has a probability of only {mean:.2f}."
        notices.append(Notice("uncertain_clusters", f"{text} Read comparisons between them with caution."))
    if len(small := frame["cluster"][frame["sessions"] < _FEW_SESSIONS]):
        text = f"Fewer than {_FEW_SESSIONS} sessions are in {listed(small)}: these may be odd sessions, not a kind."
        notices.append(Notice("small_clusters", text))
    return Result(
        reading=(
            " ".join(profiles),
            f"On average, a session’s cluster has a probability of {mean:.2f}.",
            f"Any lens can now be split by “{clusters.attribute}”. The clusters were made from these same sequences "
            "and are bound to differ in them, so those differences are described but not tested.",
        ),
        methods="Each session was assigned to its most probable cluster (mean posterior probability = "
        f"{mean:.2f}). Differences in the sequences between clusters were not tested, as they define the clusters.",
        tables=(table,),
        notices=tuple(notices),
    )


CLUSTERS = Analysis(
    name="hmm-clusters",
    title="Kinds of sessions",
    question="Do the sessions fall into kinds that unfold differently?",
    settings=ClusterSettings,
    run=run,
    revise=revise,
    estimate=estimate,
)
