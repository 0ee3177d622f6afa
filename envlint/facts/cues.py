"""The plain words that a pattern cannot match without. They are ten times quicker to look for."""

from envlint.patterns import pattern

_OR = "\0"
_ESCAPE_OR_CLASS = pattern(r"\\.|\[(?:\\.|[^\]])+\]")
_CHOICE_OF_WORDS = pattern(r"\(\?:([a-z_ |]+)\)(?![?*{])")
_GROUP = pattern(r"\([^()]*\)")
_WORDS = pattern(r"[a-z_ \x00]+(?![?*{])")


def cues_of(source: str) -> list[str]:
    """Every match holds one of these. Where no word is sure to be there, that is the empty text."""
    bare = _ESCAPE_OR_CLASS.sub(".", source)
    bare = _CHOICE_OF_WORDS.sub(lambda choice: f".{choice[1].replace('|', _OR)}.", bare)
    while "(" in bare:
        bare = _GROUP.sub(".", bare)
    cues: list[str] = []
    for branch in bare.split("|"):
        choices = [words.split(_OR) for words in _WORDS.findall(branch)]
        cues += max(choices, key=lambda words: min(map(len, words)), default=[""])
    return cues
