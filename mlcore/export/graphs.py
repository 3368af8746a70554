"""The chain and the label graph as GraphML, which Gephi, Cytoscape and networkx read."""

import io
import re

import networkx as nx

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import orders, pairs
from mlcore.analysis.export.orders import RULES, chosen_order
from mlcore.analysis.problem import Problem
from mlcore.figures.chains.orders import chain_graph

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def chain_graphml(problem: Problem, analysis: Analysis) -> bytes:
    """The chosen order as a directed path. NCC's and GCC's edges carry the scores that chose them."""
    title, names = chosen_order(problem, analysis)
    if title in RULES:
        return _graphml(chain_graph(orders.ordering(problem.dataset, RULES[title], analysis.chains.rule)))
    graph = nx.path_graph(names, nx.DiGraph)
    nx.set_node_attributes(graph, {name: place for place, name in enumerate(names, 1)}, "position")
    return _graphml(graph)


def labels_graphml(problem: Problem, analysis: Analysis) -> bytes:
    """The Co-occurrence page's network, under its measure and cut-off, with the labels that have no link too."""
    view, labels = analysis.chains.cooccurrence, problem.dataset.labels
    graph = nx.Graph(measure=view.measure)
    graph.add_nodes_from((name, {"rows": int(rows)}) for name, rows in zip(labels.names, labels.positives, strict=True))
    if len(graph) > 1:
        graph.add_edges_from(pairs.network(problem.dataset, view.measure, view.cut_off).graph.edges(data=True))
    return _graphml(graph)


def _graphml(graph: nx.Graph) -> bytes:
    buffer = io.BytesIO()
    nx.write_graphml(nx.relabel_nodes(graph, lambda name: _NOT_IN_XML.sub(lambda c: ascii(c[0])[1:-1], name)), buffer)
    return buffer.getvalue()
