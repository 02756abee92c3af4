"""Transition network analysis."""

from seqdesk.core.analysis import Analysis, Lens
from seqdesk.methods.tna import bootstrap, chains, compare, network, reliability, stability, structure
from seqdesk.methods.tna.settings import NetworkSettings

LENS = Lens(
    name="tna",
    title="Transition network",
    analyses=(
        Analysis(
            name="tna",
            title="Network",
            question="How likely is each next move?",
            settings=NetworkSettings,
            run=network.run,
            quick=True,
        ),
        Analysis(
            name="tna-compare",
            title="Compare groups",
            question="Do the networks of groups differ, and where?",
            settings=compare.CompareSettings,
            run=compare.run,
            inputs=("tna",),
            estimate=compare.estimate,
        ),
        Analysis(
            name="tna-structure",
            title="Structure",
            question="Which edges form the backbone, and which codes belong together?",
            settings=structure.StructureSettings,
            run=structure.run,
            inputs=("tna",),
            estimate=structure.estimate,
        ),
        Analysis(
            name="tna-bootstrap",
            title="Edge stability",
            question="Would other actors give the same edges?",
            settings=bootstrap.BootstrapSettings,
            run=bootstrap.run,
            inputs=("tna",),
            estimate=bootstrap.estimate,
        ),
        Analysis(
            name="tna-stability",
            title="Centrality stability",
            question="Can I trust which codes are central?",
            settings=stability.StabilitySettings,
            run=stability.run,
            inputs=("tna",),
            estimate=stability.estimate,
        ),
        Analysis(
            name="tna-reliability",
            title="Split-half reliability",
            question="Do two halves of the actors give the same network?",
            settings=reliability.ReliabilitySettings,
            run=reliability.run,
            inputs=("tna",),
            estimate=reliability.estimate,
        ),
        Analysis(
            name="tna-above-chance",
            title="Above chance",
            question="What does the network look like with only the transitions that beat chance?",
            settings=chains.AboveChanceSettings,
            run=chains.above_chance,
            inputs=("lsa",),
        ),
        Analysis(
            name="tna-states",
            title="Network of states",
            question="How do sessions move between hidden states?",
            settings=NetworkSettings,
            run=chains.states,
            inputs=("hmm",),
        ),
    ),
)
