"""Learning a graph in two steps, and keeping the edges that most resamples agree on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from analysis.cores import Spread
from analysis.graph.data import STAND_IN, GraphData
from analysis.graph.direction import open_directions
from analysis.graph.rules import Node
from analysis.graph.screening import screen_features
from analysis.graph.search import OrderSearch

Discovery = Literal["dibs", "search"]
_Votes = Mapping[tuple[Node, Node], float]

_STARTS = 4
_RESAMPLES = 40
_WORTH_SPREADING = 50  # candidate nodes
_MIN_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Edge:
    source: Node
    target: Node
    weight: float  # standardised within problems, with the target's other parents held
    confidence: float
    link_confidence: float  # in either direction
    is_required: bool


@dataclass(frozen=True)
class OpenLink:
    """Two nodes that are linked, though neither direction has the confidence of an edge."""

    first: Node
    second: Node
    confidence: float


@dataclass(frozen=True)
class Graph:
    edges: Sequence[Edge]
    open_links: Sequence[OpenLink]
    stand_ins: Mapping[Node, Sequence[Node]]  # features so alike that a node speaks for them


def learn_graph(
    candidates: GraphData, discovery: Discovery, seed: int, spread: Spread = map
) -> Graph:
    """Screen the features, learn the edges into them, then those into metrics, and bootstrap."""
    start_rng, resample_rng = np.random.default_rng(seed % 2**64).spawn(2)
    if len(candidates.nodes) < _WORTH_SPREADING:
        spread = map
    resamples = [candidates.resampled(resample_rng) for _ in range(_RESAMPLES)]
    screenings = spread(_screen, resamples)  # They go on while DiBS loads and runs.
    screened = screen_features(candidates)
    data = candidates.with_features(screened)
    order = [
        data.nodes[node]
        for tier in _learned_tiers(data)
        for node in _best_order(data, tier, discovery, start_rng)
    ]
    speakers = _speakers(candidates, screened)
    chosen = [[*{speakers.get(i, i) for i in each}] for each in screenings]
    votes = _tally(spread(partial(_vote, order), list(zip(resamples, chosen, strict=True))))
    edges = _edges(candidates, votes)
    stand_ins = defaultdict(list)
    for feature, speaker in speakers.items():
        stand_ins[candidates.nodes[speaker]].append(candidates.nodes[feature])
    return Graph(edges, _open_links(votes, edges), stand_ins)


def _learned_tiers(data: GraphData) -> list[list[int]]:
    return [tier for tier in (data.tier("feature"), data.tier("metric")) if tier]


def _best_order(
    data: GraphData, tier: Sequence[int], discovery: Discovery, rng: np.random.Generator
) -> list[int]:
    search = OrderSearch(data, tier)
    starts = [rng.permutation(tier).tolist() for _ in range(_STARTS)]
    if discovery == "dibs" and search.has_choice_of_order():
        from analysis.graph.particles import propose_orders  # JAX takes seconds to import

        starts = propose_orders(data, tier, _STARTS, rng)
    return max(map(search.refine, starts), key=search.score)


def _speakers(candidates: GraphData, screened: list[int]) -> dict[int, int]:
    """Map each feature that screening passed over to a very similar one that it kept, if any.

    Resamples choose among such features by chance, and would split the vote for a sure edge.
    """
    if not screened:
        return {}
    others = [feature for feature in candidates.tier("feature") if feature not in screened]
    likeness = np.abs(candidates.moments[np.ix_(others, screened)])
    return {
        feature: screened[row.argmax()]
        for feature, row in zip(others, likeness, strict=True)
        if row.max() >= STAND_IN
    }


def _screen(resample: GraphData) -> list[int]:
    return screen_features(resample.drawn())


def _vote(order: Sequence[Node], screened: tuple[GraphData, list[int]]) -> _Votes:
    """Search one resample of the problems, starting from the best order.

    An edge that the resample cannot point gives half a vote to each direction.
    """
    resample, features = screened
    data = resample.with_features(features).drawn()
    ranks = {node: rank for rank, node in enumerate(order)}
    edges = np.zeros_like(data.allowed)
    for tier in _learned_tiers(data):
        search = OrderSearch(data, tier)
        start = sorted((ranks.get(data.nodes[node], len(order)), node) for node in tier)
        edges |= search.edges(search.refine([node for _, node in start]))
    is_open = open_directions(edges, data.allowed)
    shares = edges - is_open / 2 + is_open.T / 2
    return {(data.nodes[i], data.nodes[j]): float(shares[i, j]) for i, j in np.argwhere(shares)}


def _tally(ballots: Iterable[_Votes]) -> _Votes:
    votes: dict[tuple[Node, Node], float] = defaultdict(float)
    for ballot in ballots:
        for pair, share in ballot.items():
            votes[pair] += share
    return {pair: count / _RESAMPLES for pair, count in votes.items()}


def _edges(data: GraphData, votes: _Votes) -> list[Edge]:
    """Keep confident edges, surest first. Majorities of different resamples can form a cycle."""
    confident = {
        (data.places[source.name], data.places[target.name]): confidence
        for (source, target), confidence in votes.items()
        if confidence >= _MIN_CONFIDENCE
    }
    reaches = np.eye(len(data.nodes), dtype=np.bool_)
    parents = defaultdict(list)
    for i, j in sorted(confident, key=lambda pair: (~data.required[pair], -confident[pair], pair)):
        if not reaches[j, i]:
            parents[j].append(i)
            reaches |= np.outer(reaches[:, i], reaches[j])

    edges = []
    for j, sources in sorted(parents.items()):
        for i, weight in zip(sources, data.coefficients(j, sources), strict=True):
            source, target = data.nodes[i], data.nodes[j]
            either_way = confident[i, j] + votes.get((target, source), 0.0)
            is_required = bool(data.required[i, j])
            edges.append(
                Edge(source, target, float(weight), confident[i, j], either_way, is_required)
            )
    return edges


def _open_links(votes: _Votes, edges: Sequence[Edge]) -> list[OpenLink]:
    drawn = [{edge.source, edge.target} for edge in edges]
    links = [
        OpenLink(first, second, confidence + votes[second, first])
        for (first, second), confidence in votes.items()
        if first.name < second.name and (second, first) in votes and {first, second} not in drawn
    ]
    return [link for link in links if link.confidence >= _MIN_CONFIDENCE]
