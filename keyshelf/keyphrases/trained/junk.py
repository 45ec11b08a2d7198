"""Phrases that no librarian would accept, however often a paper prints them."""

import re

from keyshelf.paper import Paper

ANYWHERE = re.compile(
    r"""\b(?: et\ al | al\b(?!-) | ibid | cf | https? | www | doi | arxiv | biorxiv | medrxiv | issn | isbn | orcid
      | figs? | eqs? | eqn | pp | vol | rights\ reserved | creative\ commons | corresponding\ authors?
      | supplementary\ (?:material|table|figure|file|data|information)s? | supporting\ information
      | (?:journal|university|department|institute|faculty|school|proceedings|transactions|annals)\ of
      | (?:international|annual)\ (?:conference|symposium|workshop|journal)
      | elsevier | springer | wiley | plos | biomed\ central | author\ manuscript | additional\ files?
      | (?:figure|table|section|chapter|theorem|lemma|corollary|definition|proposition|equation|algorithm
          |example|appendix|step|page|tableau|tabla|figura|tabelle|abbildung)s?\ (?:[a-z]?\d+|[a-z]|[ivx]+)\b(?!-)
    )\b""",
    re.VERBOSE,
)
ALONE = re.compile(
    r"""(?:(?:present|current|previous|recent|related|future|prior|experimental|main|proposed|new|novel)\ )?
    (?: paper | article | study | studie | work | result | method | approach | approache | figure | table
      | section | chapter | theorem | lemma | corollary | proof | definition | proposition | example | appendix
      | introduction | conclusion | discussion | abstract | background | objective | summary | keyword
      | reference | author | page | use | case | number | fact | way | aim | purpose | finding | proposed
      | preprint | manuscript | copyright | license | licence | et | ieee | acm | university | journal
      | tableau | tabla | figura | tabelle | abbildung | abb | résultat | resultado | ergebnisse | étude
      | estudio | artículo | exemple | ejemplo | beispiel | cas | caso
    )s?""",
    re.VERBOSE,
)
# A small letter on its own, a word without two letters in a row, or a possessive with nothing after it.
DEBRIS = re.compile(
    r"(?:^| )(?!a [a-z]{5}|[aày] )[a-zα-ω](?: |$)|^(?!.*(?:[^\W\d_]{2}|[^\W\d_]\d\w|\dG|[A-Z][+#]))|^[a-zα-ω]{2}\d*$|^.$|['’]s$"
)
NAME = r"[A-ZÀ-Ž][\w'’-]{1,30}"
CITATION = re.compile(r" et al\b|,? \(?(?:19|20)\d\d[a-z]?[);]")
CITED = re.compile(rf"(?:({NAME}),? (?:and|&|et|und|y) )?({NAME})$")
SEPARATORS = re.compile(r"[\s.,]+")


class JunkFilter:
    def __init__(self, paper: Paper) -> None:
        self._names = {word for author in paper.authors for word in SEPARATORS.split(author.lower())}
        self._full_names = [author.lower() for author in paper.authors if " " in author]
        for section in paper.sections:
            if section.part != "references":
                self._names |= _cited_names(section.text)
        self._title = paper.title

    def rejects(self, phrase: str) -> bool:
        small = phrase.lower()
        if ALONE.fullmatch(small) or ANYWHERE.search(small) or DEBRIS.search(phrase):
            return True
        if phrase.islower():
            return False
        is_name = self._names.issuperset(small.split()) and phrase not in self._title
        return is_name or any(name in small for name in self._full_names)


def _cited_names(text: str) -> set[str]:
    before = (
        CITED.search(text, max(0, match.start() - 40), match.start()) for match in CITATION.finditer(text)
    )
    return {
        name.lower() for match in before if match for name in match.groups() if name and not name.isupper()
    }
