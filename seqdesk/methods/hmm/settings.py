"""The settings of the two analyses."""

from typing import Any, Literal, Self

from pydantic import model_validator

from seqdesk.core.errors import UserError
from seqdesk.core.settings import Settings, group_setting, seed_setting, setting

MOST_STATES = 20
MOST_CLUSTERS = 12


def _restarts(default: int, noun: str) -> Any:
    text = f"How many starting points are tried for each number of {noun}. With more, each may also run for longer."
    return setting(default, "Starts", text, advanced=True, ge=1, le=5000)


def _shown(noun: str, most: int) -> Any:
    text = f"The number of {noun} to show and export. Changing it fits nothing again."
    return setting(
        None, f"{noun.capitalize()} shown", text, light=True, off="As recommended", suggested=2, ge=1, le=most
    )


def _outcome(noun: str) -> Any:
    text = f"A number that each actor has, such as a grade, to relate to their use of the {noun}."
    return setting(None, "Outcome", text, kind="outcome", light=True, off="No outcome")


def _permutations() -> Any:
    text = "How often actors are shuffled to test groups and the outcome."
    return setting(1000, "Permutations", text, advanced=True, light=True, ge=100, le=100_000)


def _check_range(noun: str, fewest: int, most: int, shown: int | None) -> None:
    if fewest > most:
        raise UserError(f"“Fewest {noun}” ({fewest}) is more than “Most {noun}” ({most}). Lower it or raise the other.")
    if shown is not None and not fewest <= shown <= most:
        raise UserError(f"Only {fewest} to {most} {noun} are fitted, so {shown} cannot be shown. Widen the range.")


class StateSettings(Settings):
    min_states: int = setting(
        1, "Fewest states", "The smallest model. One state means that order does not matter.", ge=1, le=MOST_STATES
    )
    max_states: int = setting(6, "Most states", "The largest model.", ge=1, le=MOST_STATES)
    states: int | None = _shown("states", MOST_STATES)
    group: str | None = group_setting("The groups whose use of the states is compared.", light=True)
    outcome: str | None = _outcome("states")
    restarts: int = _restarts(100, "states")
    folds: int | None = setting(
        5,
        "Cross-validation folds",
        "Actors are dealt into this many parts, and each part is predicted by models fitted to the others.",
        advanced=True,
        off="No cross-validation",
        suggested=5,
        ge=2,
        le=20,
    )
    permutations: int = _permutations()
    seed: int = seed_setting()

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        _check_range("states", self.min_states, self.max_states, self.states)
        return self


class ClusterSettings(Settings):
    model: Literal["markov", "hmm"] = setting(
        "markov",
        "Each cluster is",
        "A Markov chain tells sessions apart by their transitions. A hidden Markov model needs fewer parameters "
        "where there are many codes.",
        choices={"markov": "a Markov chain", "hmm": "a hidden Markov model"},
    )
    states: int = setting(
        2, "States per cluster", "The hidden states of each cluster’s model.", when={"model": ("hmm",)}, ge=1, le=8
    )
    min_clusters: int = setting(
        1, "Fewest clusters", "The smallest model. One cluster means that sessions are alike.", ge=1, le=MOST_CLUSTERS
    )
    max_clusters: int = setting(5, "Most clusters", "The largest model.", ge=1, le=MOST_CLUSTERS)
    clusters: int | None = _shown("clusters", MOST_CLUSTERS)
    group: str | None = group_setting("The groups whose shares of the clusters are compared.", light=True)
    outcome: str | None = _outcome("clusters")
    restarts: int = _restarts(50, "clusters")
    permutations: int = _permutations()
    seed: int = seed_setting()

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        _check_range("clusters", self.min_clusters, self.max_clusters, self.clusters)
        return self
