"""OBO ontologies and GAF gene annotations."""

import re

import networkx as nx
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.reading.formats.text import lengths, lines_of, mask
from mlcore.reading.table import TAG_LIST, DeclaredHierarchy, Table
from mlcore.runtime.phrases import counted, listed

# Only the lines that are used are matched, which is several times faster than a general OBO parser on all of GO.
_OBO_LINE = re.compile(
    r"\n(?:\[(\w+)\]|(id|namespace|alt_id|is_a|is_obsolete|replaced_by|relationship: +part_of):? *+([^\s!]{1,1000})"
    r'|name: *(.{1,1000})|synonym: *"((?:[^"\\\n]|\\.){1,1000}+)")'
)
_COMMENT = re.compile(r"( \{[^{}]*\})?( !.*)?\s*$")
_GAF_FIELDS = {"gene": 1, "symbol": 2, "qualifier": 3, "term": 4, "evidence": 6, "aspect": 8, "synonyms": 10}
_GAF_COLUMNS = 15
_ASPECTS = {"P": "GO:0008150", "F": "GO:0003674", "C": "GO:0005575"}
_EXPERIMENTAL = {"EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP"}


def read_obo(text: str, file: str, log: Log) -> DeclaredHierarchy:
    limits.check("ontology terms", text.count("[Term]"), file)
    terms = _terms(text)
    obsolete = {term for term, about in terms.items() if "true" in about.get("is_obsolete", ())}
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
    links = [
        (parent, child, kind)
        for child in classes
        for kind in ("is_a", "part_of")
        for parent in terms[child].get(kind, ())
        if parent not in obsolete
    ]
    kinds = nx.DiGraph([(parent, child) for parent, child, kind in links if kind == "is_a"])
    aspect = {term: top for top in _ASPECTS.values() if top in kinds for term in {top, *nx.descendants(kinds, top)}}
    if all("namespace" in terms.get(term, ()) for term in aspect):
        aspect = {term: about["namespace"][0] for term, about in terms.items() if "namespace" in about}
    edges = [
        (parent, child)
        for parent, child, kind in links
        if kind == "is_a" or len({aspect.get(parent), aspect.get(child)} - {None}) < 2
    ]
    log.note(f"{file} has {counted(len(classes), 'current term')}, linked by is_a, and by part_of within an aspect.")
    titles = {term: about["name"][0] for term, about in terms.items() if "name" in about}
    synonyms = {term: (*about.get("synonym", ()), *about.get("alt_id", ())) for term, about in terms.items()}
    slim = "slim" in file.lower() or bool(re.search(r"^ontology: .*(subsets/|slim)", text[:100_000], re.M))
    return DeclaredHierarchy(file, classes, edges, None, titles, aliases, ontology=True, slim=slim, synonyms=synonyms)


def _terms(text: str) -> dict[str, dict[str, list[str]]]:
    """The values of each term's tags."""
    stanzas: list[dict[str, list[str]]] = []
    about: dict[str, list[str]] = {}
    for stanza, tag, value, name, synonym in _OBO_LINE.findall("\n" + text):
        if stanza:
            about = {}
            if stanza == "Term":
                stanzas.append(about)
            continue
        if not tag:
            tag, value = ("name", _COMMENT.sub("", name, 1)) if name else ("synonym", synonym)
        if "\\" in value:
            value = re.sub(r"\\(.)", lambda match: " " if match[1] in "Wtn" else match[1], value)
        about.setdefault(tag.rpartition(" ")[2], []).append(value)
    return {about["id"][0]: about for about in stanzas if "id" in about}


def read_gaf(text: str, file: str, log: Log) -> Table:
    """A row per gene, with its terms. A gene is also known by its symbol, and by synonyms that no other gene has."""
    lines, positions = lines_of(text.replace("\t\n", "\t.\n"))
    rows = ~mask(pc.starts_with(lines, "!"))
    fields, positions = pc.split_pattern(lines.filter(rows), "\t"), positions[rows]
    if not len(fields):
        raise DataError(f"{file} has no annotations. Check that the file is complete.")
    if (short := lengths(fields) < _GAF_COLUMNS).any():
        raise DataError(
            f"{file}, line {positions[short][0] + 1:,} has {counted(lengths(fields)[short][0], 'column')}, but GAF has "
            f"at least {_GAF_COLUMNS}, separated by tabs. Complete or remove the line."
        )
    gaf = pd.DataFrame(
        {name: pd.Series(pc.list_element(fields, j), dtype="str").str.strip() for name, j in _GAF_FIELDS.items()}
    )
    aliases: dict[str, str] = {}
    for other in ("synonyms", "symbol"):
        pairs = gaf[[other, "gene"]].drop_duplicates()
        pairs = pairs.assign(**{other: pairs[other].str.split("|")}).explode(other).drop_duplicates()
        aliases |= dict(pairs.drop_duplicates(other, keep=False).to_numpy())
    negated = gaf["qualifier"].str.contains(r"(?:^|\|)NOT(?:\||$)", case=False)
    if negated.any():
        log.note(f"{counted(negated.sum(), 'NOT annotation')} in {file} left out.")
    gaf = gaf[~negated].assign(used=~gaf["evidence"].isin(["ND", *_dropped_evidence(gaf["evidence"], file, log)]))
    # The products of one gene may each have an id. Its symbol then stands for all of them.
    shared = gaf[(gaf.groupby("symbol")["gene"].transform("nunique") > 1) & (gaf["symbol"] != "")]
    gaf = pd.concat([gaf, shared.assign(gene=shared["symbol"])], ignore_index=True)
    silent = gaf[~gaf.groupby(["gene", "aspect"])["used"].transform("any") & gaf["aspect"].isin(list(_ASPECTS))]
    genes = gaf["gene"].unique()

    def per_gene(cells: pd.Series) -> pd.api.extensions.ExtensionArray:
        found: dict[str, list[str]] = {}
        for gene, cell in dict.fromkeys(zip(gaf["gene"][cells.index].tolist(), cells.tolist(), strict=True)):
            found.setdefault(gene, []).append(cell)
        return pd.arrays.ArrowExtensionArray(pa.array(map(found.get, genes), TAG_LIST))

    terms, no_data = per_gene(gaf["term"][gaf["used"]]), per_gene(silent["aspect"].map(_ASPECTS))
    frame = pd.DataFrame({"gene id": genes, "GO term": terms, "no data": no_data})
    return Table(file, frame, labels=("GO term",), key="gene id", no_data="no data", aliases=aliases)


def _dropped_evidence(evidence: pd.Series, file: str, log: Log) -> tuple[str, ...]:
    dropped = tuple(code.upper() for code in log.options.drop_evidence or ())
    inferred = tuple(sorted(set(evidence.unique()) - _EXPERIMENTAL - {"ND"}))
    answers = {inferred: "Use experimental evidence only", ("IEA",): "Leave out electronic annotations (IEA)"}
    count = counted(evidence.isin(dropped).sum(), "annotation")
    fate = f"{count} with the evidence {listed(dropped)} left out" if dropped else "Every kind of evidence is used"
    text = f"{fate}. Where {file} then has no data (ND) on an aspect of a gene, its terms are unknown."
    log.note(text, "drop_evidence", dropped, {dropped: "Leave these out"} | answers | {(): "Use all evidence"})
    return dropped
