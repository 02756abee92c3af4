"""Models and centralities against brute force and networkx, and logs at the edges."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.logs import markov_log, random_log
from seqdesk.core.errors import Cancelled, UserError
from seqdesk.core.matching import find_occurrences
from seqdesk.core.progress import Progress
from seqdesk.methods.tna import pruning
from seqdesk.methods.tna.centrality import MEASURES, Graphs
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.settings import NetworkSettings
from seqdesk.methods.tna.subgraphs import communities
from seqdesk.methods.tna.summary import stationary
from seqdesk.stats.actors import Units
from tests.methods.tna.running import assert_equal, log, matrix, run

sessions = st.lists(st.text("ABCD", min_size=1, max_size=8), min_size=1, max_size=6)
# Few different weights, so that shortest paths tie.
networks = st.integers(1, 6).flatmap(lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 0, 0.25, 0.5, 1])))
PAIR_WEIGHTS = {
    "frequency": lambda k: (k == 1, 0),
    "reverse": lambda k: (0, k == 1),
    "gap": lambda k: ((k <= 2) / k, 0),
    "attention": lambda k: (np.exp(-k), 0),
    "co-occurrence": lambda k: (1, 1),
}


@given(sessions, st.sampled_from(list(PAIR_WEIGHTS)), st.booleans(), st.booleans())
def test_each_actors_sums_equal_brute_force(texts, name, start, end):
    data = log(*texts, actors=[place % 2 for place in range(len(texts))])
    model = Model(data, NetworkSettings(model=name, start_node=start, end_node=end))
    wanted = np.zeros((data.actor_count, model.size, model.size))
    for place, text in enumerate(texts):
        events = [model.nodes.index(code) for code in ["(start)"] * start + list(text) + ["(end)"] * end]
        for (i, a), (j, b) in combinations(enumerate(events), 2):
            forward, backward = PAIR_WEIGHTS[name](j - i)
            wanted[place % 2, a, b] += forward
            wanted[place % 2, b, a] += backward * (name != "co-occurrence" or a != b)
    assert_equal(model.sums(Units.of(data), Progress()).toarray().reshape(wanted.shape), wanted)


@given(networks)
def test_path_measures_equal_networkx(weights):
    check_path_measures(weights)


@pytest.mark.parametrize("size", [8, 9, 23, 40])
@pytest.mark.parametrize("density", [0.05, 0.2, 1])
@pytest.mark.parametrize("tied", [False, True])
def test_path_measures_of_larger_networks_equal_networkx(size, density, tied):
    random = np.random.default_rng(size)
    weights = 0.5 ** random.integers(0, 3, (size, size)) if tied else random.random((size, size)) ** 4
    check_path_measures(weights * (random.random((size, size)) < density))


def test_an_edge_too_short_to_add_to_a_distance_still_carries_its_paths():
    weights = np.array([[0, 1e20, 0], [1e20, 0, 1], [0, 0, 0]])
    nodes, edges = Graphs(weights[None], NetworkSettings()).betweenness()
    assert nodes[0].tolist() == [0, 1, 0]
    assert edges[0].tolist() == [[0, 2, 0], [1, 0, 2], [0, 0, 0]]


def check_path_measures(weights):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(weights)))
    graph.add_weighted_edges_from((a, b, 1 / w) for (a, b), w in np.ndenumerate(weights) if w and a != b)
    graphs = Graphs(np.array([weights.T, weights]), NetworkSettings())
    betweenness, closeness = (MEASURES[measure](graphs)[1] for measure in ("Betweenness", "ClosenessOut"))
    assert_equal(betweenness, list(nx.betweenness_centrality(graph, normalized=False, weight="weight").values()))
    edges = graphs.betweenness()[1][1]
    for edge, value in nx.edge_betweenness_centrality(graph, normalized=False, weight="weight").items():
        assert_equal(edges[edge], value)
    totals = [sum(nx.single_source_dijkstra_path_length(graph, node).values()) for node in graph]
    assert_equal(closeness, [1 / total if total else np.nan for total in totals])


@given(networks)
def test_pruning_equals_removing_edges_one_by_one(weights):
    graph = nx.from_numpy_array(weights, create_using=nx.DiGraph)
    parts = nx.number_weakly_connected_components(graph)
    for edge in sorted(graph.edges, key=lambda edge: edge[::-1]):
        if weights[edge] <= 0.5:
            graph.remove_edge(*edge)
            if nx.number_weakly_connected_components(graph) > parts:
                graph.add_edge(*edge)
    assert set(zip(*np.nonzero(pruning.above(weights, 0.5)), strict=True)) == set(graph.edges)


def test_stationary_distribution():
    result = run("tna", markov_log(1))
    assert_equal(result.table("shares").frame["stationary"], np.linalg.matrix_power(matrix(result), 500)[0])
    assert_equal(stationary(np.array([[0.0, 1], [1, 0]]), np.array([1.0, 0])), [0.5, 0.5])
    assert np.isnan(stationary(np.eye(2), np.array([0.5, 0.5]))).all()


def test_with_start_and_end_nodes_the_long_run_is_the_share_of_events():
    result = run("tna", log("AAB", "BC", "A"), start_node=True, end_node=True)
    assert result.figure("network").nodes == ("A", "B", "C", "(start)", "(end)")
    assert_equal(matrix(result)[3], [2 / 3, 1 / 3, 0, 0, 0])
    assert_equal(result.table("shares").frame["stationary"], np.array([3, 2, 1, 3, 3]) / 12)


def test_added_nodes_keep_clear_of_codes():
    data = log(["(start)", "A"])
    assert run("tna", data, start_node=True).figure("network").nodes == ("(start)", "A", "((start))")


@pytest.mark.parametrize("model", ["probability", "reverse"])
@pytest.mark.parametrize("table", ["transitions", "group_transitions"])
def test_each_edge_leads_to_as_many_occurrences_as_it_counts(model, table):
    data = log("ABCA", "BBA", "CAB", groups="xyx")
    edges = run("tna", data, model=model, start_node=True, end_node=True).table(table)
    queries = {row: edges.query_of(row) for row in range(len(edges.frame))}
    found = {row: len(find_occurrences(data, query, Progress()).sessions) for row, query in queries.items()}
    assert found == edges.frame["count"].to_dict()


def test_sessions_with_no_group_count_in_the_whole_network_only():
    result = run("tna", log("AB", "AB", "BA", groups=["x", None, "y"]))
    assert matrix(result, column="count").sum() == 3
    assert result.table("group_transitions").frame["count"].sum() == 2
    assert result.has_notice("sessions_left_out")


def test_an_imported_group_with_too_many_values_does_not_block_the_network():
    data = log(*["AB"] * 30, groups=map(str, range(30)))
    assert run("tna", data).has_notice("no_groups")
    with pytest.raises(UserError, match="30 different values"):
        run("tna", data, group="group")


def test_a_code_that_only_ends_sessions():
    result = run("tna", log("ABZ", "BAZ"))
    assert result.has_notice("dead_ends")
    assert result.has_notice("few_transitions")
    assert not matrix(result)[2].any()


def test_single_events_have_no_transitions():
    with pytest.raises(UserError, match="no transitions"):
        run("tna", log("A", "B"))


def test_two_thousand_codes():
    data = random_log(1, 200, 100, 2000)
    result = run("tna", data)
    assert result.has_notice("many_codes")
    assert result.table("transitions").frame["count"].sum() == 200 * 99
    assert len(result.figure("network").nodes) == 60
    with pytest.raises(UserError, match="Merge rare codes"):
        run("tna-bootstrap", data)


def test_planted_communities_are_found():
    data = log(*["ABCACB" * 3, "XYZXZY" * 3] * 5, "AX")
    for method in ("greedy", "louvain", "eigenvector"):
        found = run("tna-structure", data, communities=method).table("communities").frame
        assert found["community"].tolist() == [1, 1, 1, 2, 2, 2]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("method", ["greedy", "louvain"])
def test_communities_equal_networkx(seed, method):
    random = np.random.default_rng(seed)
    weights = random.random((25, 25)) * (random.random((25, 25)) < 0.03 * (1 + seed))
    graph = nx.from_numpy_array(weights + weights.T - np.diag(weights.diagonal()))
    if method == "greedy":
        parts = nx.community.greedy_modularity_communities(graph, weight="weight")
    else:
        parts = nx.community.louvain_communities(graph, seed=seed)
    community, modularity = communities(weights, method, seed, Progress())
    assert [set(np.flatnonzero(community == number)) for number in range(len(parts))] == sorted(parts, key=min)
    assert_equal(modularity, nx.community.modularity(graph, parts))


@pytest.mark.parametrize("method", ["greedy", "louvain", "eigenvector"])
def test_the_search_for_communities_looks_for_cancel_all_along(method):
    class Impatient(Progress):
        checks = 0

        def check(self):
            self.checks += 1
            if self.checks == 10:
                raise Cancelled

    with pytest.raises(Cancelled):
        communities(np.kron(np.eye(12), np.ones((3, 3))) + 0.01 * np.eye(36, k=1), method, 1, Impatient())


def test_too_many_cliques_are_refused():
    with pytest.raises(UserError, match="cliques"):
        run("tna-structure", random_log(1, 100, 400, 50), clique_threshold=0, clique_size=6)
