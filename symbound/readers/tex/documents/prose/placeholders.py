"""In the words of a sentence, `§0` stands for its first formula, `§1` for the next, and so on."""

import re

FORMULAS = r"§\d+(?:(?:,| and|, and) §\d+)*"  # one or several, as in "§0, §1 and §2"


def numbers_in(words: str) -> list[int]:
    """The numbers of the formulas among these words."""
    return [int(number) for number in re.findall(r"§(\d+)", words)]
