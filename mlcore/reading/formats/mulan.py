"""Mulan's XML list of labels. Nested labels form a hierarchy."""

from defusedxml import DefusedXmlException, ElementTree

from mlcore.data import limits
from mlcore.data.errors import DataError, refusing
from mlcore.reading.table import DeclaredHierarchy


def read_mulan(text: str, file: str) -> DeclaredHierarchy:
    with refusing(file, "XML"):
        try:
            root = ElementTree.fromstring(text.lstrip())
        except DefusedXmlException:
            raise DataError(f"{file} declares XML entities, which are never expanded. Remove its DOCTYPE.") from None
    labels = [element for element in root.iter() if element.tag.rpartition("}")[2] == "label"]
    limits.check("labels", len(labels), file)
    names = {label: label.get("name") for label in labels}
    if not names or not all(names.values()):
        raise DataError(f'{file} is not a Mulan label file. It should hold a <label name="…"> for each label.')
    edges = [(names[label], names[child]) for label in labels for child in label if child in names]
    return DeclaredHierarchy(file, list(dict.fromkeys(names.values())), edges, names_columns=True)
