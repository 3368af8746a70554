"""What the name of a column suggests about it. A name is never enough: the cells must agree."""

import re
from collections.abc import Callable

from mlcore.reading.spelling import words

_ID = "(.* )?(id|uid|uuid|guid|identifier|accession)|id .*"
_TAG_WORDS = "tags?|labels?|genres?|topics?|categories|classes|keywords|terms|themes|annotations?|targets?"


def _matching(pattern: str) -> Callable[[str], bool]:
    compiled = re.compile(pattern)
    return lambda name: bool(compiled.fullmatch(words(name)))


says_id = _matching(_ID)
# It is an id if its cells look like one, as those of "userid" do and those of "steroid" do not.
may_be_id = _matching(r"(?!.*(paid|acid|lipid|liquid|fluid|solid|humid|valid|\bbid|\baid)$).*id")
says_row_name = _matching(rf"{_ID}|(.* )?(key|code|url|file|filename|no|nr)|row|gene|protein|orf|symbol|sku|isbn")
says_subject = _matching(r"(patient|subject|participant|person|speaker|session|recording|user|customer)( no| number)?")
says_index = _matching(r"unnamed 0( \d+)?|index( level \d)?|level 0")  # as pandas leaves it
says_tags = _matching(rf"(.* )?({_TAG_WORDS})|(tags|labels|target) .*")
says_tag_slot = _matching(rf"(.* )?({_TAG_WORDS})( \d+)?")  # one of tag 1, tag 2, …
says_class = _matching(r"(.* )?(class|category|target|path|term|species|y)")
says_label_column = _matching(r"(labels?|class|tag|target|lbl|y) .+|.+ label")  # one of label_a, Class3, y2, …
says_level = _matching(
    r"(sub ?|super ?)*(kingdom|phylum|class|order|family|genus|species|category)( \d)?|(.* )?(level|lvl|l|cat|tier) \d+"
)
