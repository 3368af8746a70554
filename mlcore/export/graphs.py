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
    key, names = chosen_order(problem, analysis)
    if key in RULES:
        return _graphml(chain_graph(orders.ordering(problem.dataset, key, analysis.chains.rule)))
    graph = nx.path_graph(names, nx.DiGraph)
    nx.set_node_attributes(graph, {name: place for place, name in enumerate(names, 1)}, "position")
    return _graphml(graph)


def labels_graphml(problem: Problem, analysis: Analysis) -> bytes:
    """The Co-occurrence page's network, under its measure and weakest link, with the labels that have no link too."""
    view, labels = analysis.chains.cooccurrence, problem.dataset.labels
    graph = nx.Graph(measure=view.measure)
    graph.add_nodes_from((name, {"rows": int(rows)}) for name, rows in zip(labels.names, labels.positives, strict=True))
    if len(graph) > 1:
        graph.add_edges_from(pairs.network(problem.dataset, view.measure, view.cut_off).graph.edges(data=True))
    return _graphml(graph)


def _graphml(graph: nx.Graph) -> bytes:
    """An id must be an XML name token, which most names are not, so ids are numbers and each name is a "label"."""
    ids = {name: f"n{k}" for k, name in enumerate(graph)}
    numbered, buffer = nx.relabel_nodes(graph, ids), io.BytesIO()
    labels = {ids[name]: _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], name) for name in graph}
    nx.set_node_attributes(numbered, labels, "label")
    nx.write_graphml(numbered, buffer)
    return buffer.getvalue()
