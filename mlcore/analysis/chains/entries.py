"""The orders and methods that are compared, with their names for people."""

from dataclasses import dataclass

from mlcore.runtime.phrases import quoted


@dataclass(frozen=True)
class Entry:
    """`key` is what settings store, `title` heads a row, and `phrase` stands within a sentence."""

    key: str
    title: str
    phrase: str


YOURS = Entry("yours", "Your order", "your order")
NCC = Entry("ncc", "NCC", "NCC")
GCC = Entry("gcc", "GCC", "GCC")
BR = Entry("br", "No chain (BR)", "no chain")
ENSEMBLE = Entry("ensemble", "Tuned ensemble", "the tuned ensemble")
SEARCHED = Entry("search", "Searched order", "a searched order")


def pinned(name: str) -> Entry:
    return Entry(f"pin:{name}", f"Pinned: {name}", quoted(name))
