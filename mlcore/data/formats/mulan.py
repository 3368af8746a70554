"""Mulan's XML list of labels. Nested labels form a hierarchy."""

from defusedxml import DefusedXmlException, ElementTree

from mlcore.data import limits
from mlcore.data.errors import DataError, refusing
from mlcore.data.table import Taxonomy


def read_mulan(text: str, file: str) -> Taxonomy:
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
    return Taxonomy(file, list(dict.fromkeys(names.values())), edges, names_columns=True)
