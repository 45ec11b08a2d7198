"""Finds the acronyms that a text defines, after Schwartz and Hearst (2003)."""

import re

IN_BRACKETS = re.compile(r"\(([\w '’-]{2,80}+)(?:\)|[,;] )")
ACRONYM = re.compile(r"\w[\w-]{1,11}")
CLAUSE_BREAK = re.compile(r"[,;:()\[\]\n\"“”]|[.!?]\s")
WORD_START = re.compile(r"(?<![^\W_])(?<!['’])[^\W_]")
LINKS = {"a", "an", "and", "as", "at", "by", "for", "from", "in", "is", "of", "on", "or", "the", "to", "with"}
REACH = 150  # characters before the bracket


def find_acronyms(text: str) -> dict[str, str]:
    """Each acronym with its long form, both as printed. The first definition counts."""
    found: dict[str, str] = {}
    for match in IN_BRACKETS.finditer(text):
        before, inside = text[max(0, match.start() - REACH) : match.start()], match[1]
        is_reversed = " " in inside  # "SVM (support vector machine)"
        acronym = "".join(before.split()[-1:]) if is_reversed else inside
        if acronym not in found and ACRONYM.fullmatch(acronym) and sum(map(str.isupper, acronym)) >= 2:
            words = (inside if is_reversed else CLAUSE_BREAK.split(before)[-1]).split()
            if (long_form := _long_form(acronym, words)) and (long_form == inside or not is_reversed):
                found[acronym] = long_form
    return found


def _long_form(acronym: str, words: list[str]) -> str | None:
    letters = [letter for letter in acronym.removesuffix("s").lower() if letter.isalnum()]
    endings = [words[-count:] for count in range(1, min(len(words), len(letters) + 3) + 1)]
    fitting = [
        " ".join(ending)
        for ending in endings
        if ending[0].lower() not in LINKS and ending[-1].lower() not in LINKS and _spells(letters, ending)
    ]
    # "automatic data analysis (ADA)": initials are better evidence than letters inside words.
    by_initials = (form for form in fitting if _in_order(letters, "".join(WORD_START.findall(form.lower()))))
    best = next(by_initials, None) or next(iter(fitting), None)
    return best if best and len(best) > len(acronym) + 2 and acronym not in best else None


def _spells(letters: list[str], words: list[str]) -> bool:
    """Whether the words hold the letters in order, from their very first, with at most one word left out."""
    text = " ".join(words).lower()
    unused = [word for word in words if word.lower() not in LINKS and word[0].lower() not in letters]
    return text[0] == letters[0] and len(unused) <= 1 and _in_order(letters, text)


def _in_order(letters: list[str], text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)
