"""OBO ontologies, through obonet, and GAF gene annotations."""

import io
import re

import pandas as pd
import pyarrow.compute as pc

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, refusing
from mlcore.reading.formats.text import lengths, lines_of, mask
from mlcore.reading.table import DeclaredHierarchy, Table
from mlcore.runtime.phrases import counted

# Definitions and synonyms are most of an ontology's text, and would be most of obonet's time.
_USED = re.compile(
    r"^(?:\[\w+\]|(?:id|name|alt_id|is_a|is_obsolete|replaced_by):.{1,1000}|relationship: part_of .{1,1000})", re.M
)
_GAF_ID, _GAF_SYMBOL, _GAF_QUALIFIER, _GAF_TERM, _GAF_SYNONYMS, _GAF_COLUMNS = 1, 2, 3, 4, 10, 15


def read_obo(text: str, file: str, log: Log) -> DeclaredHierarchy:
    import obonet

    limits.check("ontology terms", text.count("[Term]"), file)
    kept = "ontology: uploaded\n" + "\n".join(_USED.findall(text)).replace("\n[", "\n\n[").replace("[", "\n[", 1)
    with refusing(file, "an OBO ontology"):
        graph = obonet.read_obo(io.StringIO(kept), ignore_obsolete=False)
    terms = dict(graph.nodes(data=True))
    obsolete = {term for term, about in terms.items() if about.get("is_obsolete") == "true"}
    if len(obsolete) == len(terms):
        raise DataError(f"{file} has no [Term]. Check that the file is complete.")

    aliases: dict[str, list[str]] = {}
    for term, about in terms.items():
        successors, seen = [term], set()
        while stale := [other for other in successors if other in obsolete and other not in seen]:
            seen.update(stale)
            successors += [new for other in stale for new in terms[other].get("replaced_by", ())]
        current = [other for other in successors if other not in obsolete]
        for other in about.get("alt_id", []) + [term] * (term in obsolete):
            aliases[other] = current or aliases.get(other, [])
    classes = [term for term in terms if term not in obsolete]
    edges = [(parent, child) for child, parent in graph.edges() if child not in obsolete and parent not in obsolete]
    log.note(f"{file} has {counted(len(classes), 'current term')}. Only is_a and part_of links are followed.")
    titles = {term: about["name"] for term, about in terms.items() if "name" in about}
    return DeclaredHierarchy(file, classes, edges, titles=titles, aliases=aliases, ontology=True)


def read_gaf(text: str, file: str, log: Log) -> Table:
    """A long table of (gene, term). A gene is also known by its symbol, and by synonyms that no other gene has."""
    lines, positions = lines_of(text.replace("\t\n", "\t.\n"), file)
    rows = ~mask(pc.starts_with(lines, "!"))
    fields, positions = pc.split_pattern(lines.filter(rows), "\t"), positions[rows]
    if not len(fields):
        raise DataError(f"{file} has no annotations. Check that the file is complete.")
    if (short := lengths(fields) < _GAF_COLUMNS).any():
        raise DataError(
            f"{file}, line {positions[short][0] + 1:,} has {counted(lengths(fields)[short][0], 'column')}, but GAF has "
            f"at least {_GAF_COLUMNS}, separated by tabs. Complete or remove the line."
        )
    gene, symbol, qualifier, term, synonyms = (
        pd.Series(pc.list_element(fields, j), dtype="str").str.strip()
        for j in (_GAF_ID, _GAF_SYMBOL, _GAF_QUALIFIER, _GAF_TERM, _GAF_SYNONYMS)
    )
    negated = qualifier.str.contains(r"(?:^|\|)NOT(?:\||$)", case=False)
    if negated.any():
        log.note(f"{counted(negated.sum(), 'NOT annotation')} in {file} left out.")
    aliases: dict[str, str] = {}
    for other in (synonyms, symbol):
        pairs = pd.DataFrame({"alias": other, "gene": gene}).drop_duplicates()
        pairs = pairs.assign(alias=pairs["alias"].str.split("|")).explode("alias").drop_duplicates()
        aliases |= dict(pairs.drop_duplicates("alias", keep=False).to_numpy())
    frame = pd.DataFrame({"gene id": gene, "GO term": term.mask(negated)})
    return Table(
        file, frame, labels=("GO term",), aliases=aliases, locate=lambda row: f"{file}, line {positions[row] + 1:,}"
    )
