"""Users' text, on its way to the C libraries that show it."""

import re

# A NUL would end the text early. Lone surrogates, which stand for a file name's stray bytes, have no UTF-8.
UNSHOWABLE = re.compile(r"[\0\ud800-\udfff]")


def showable(text: object) -> str:
    return UNSHOWABLE.sub("\N{REPLACEMENT CHARACTER}", str(text))
