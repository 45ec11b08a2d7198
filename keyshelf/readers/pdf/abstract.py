"""Finds the abstract, labelled or not, and the printed keywords."""

import re

from keyshelf.frontmatter import KEYWORDS_LABEL, split_keywords
from keyshelf.headings import number_of, role_of
from keyshelf.readers.pdf.asides import SMALL_PRINT, is_caption, is_prose
from keyshelf.readers.pdf.layout import Block, Style, main_style, overlap
from keyshelf.text import LineJoiner

LABEL = re.compile(
    r"(?i:a ?b ?s ?t ?r ?a ?c ?t|s ?u ?m ?m ?a ?r ?y|synopsis|r[ée]sum[ée]|resumen|resumo|zusammenfassung|kurzfassung"
    r"|riassunto|samenvatting|аннотация|[\[【]?摘 ?要[\]】]?)(\s*[:.：—–|-]+\s*|\s*$|\s+(?=[^a-z]))"
)
SUBHEAD = re.compile(
    r"(?i)(background|objectives?|purpose|aims?|context|importance|introduction|motivation|rationale|design|setting"
    r"|participants|patients|materials?|method(s|ology)?|(main |principal )?(results?|findings|outcomes?)|discussion"
    r"|conclusions?|interpretation|significance|implications|trial registration|availability|originality)"
    r"([ /](and |& )?\w+){0,3}(?P<stop> ?[:.—–]|$)?"
)
NOT_ABSTRACT = re.compile(
    r"(?i)ccs concepts|categories and subject|general terms|(\d{4} )?(mathematics subject|ams (subject )?classif|msc)"
    r"|jel (class|code)|pacs|ocis|citation:|(how to )?cite this|author summary|article (info|history)|highlights$"
)
AFFILIATION = re.compile(
    r"Universi|Institut|Department|School of|College|Hospital|Laborator|Cent(?:er|re) |Faculty|@"
)
COPYRIGHT = re.compile(r"\s(Copyright )?(©|Ó|\([Cc]\)|c ?⃝) ?(\d{4}|The Author).{0,300}$")
SHORTEST, LONGEST = 150, 5000  # characters
FRONT_PAGES, THESIS_FRONT_PAGES = 3, 12


def find_abstract(blocks: list[Block], body: Style) -> list[Block]:
    """Its blocks, label included. `blocks` start on the title's page, and leave out the title."""
    first_page = blocks[0].page if blocks else 0
    for at, block in enumerate(blocks):
        if block.page >= first_page + THESIS_FRONT_PAGES:
            break
        if block.page > first_page and role_of(block.text) == "introduction" and _is_short(block):
            break
        label = LABEL.match(block.text)
        is_plain = block.text[0] in "Aa" and label and label.end() == len(block.text)
        if (label and not block.text.islower()) or is_plain:
            if block.page < first_page + FRONT_PAGES or is_plain:
                found = _run_from(
                    [block, *_after_label(block, blocks[max(0, at - 50) : at + 200])], body, labelled=True
                )
                if sum(len(part.text) for part in found) > len(label[0] if label else "") + 10:
                    return found
    return _unlabelled([block for block in blocks[:300] if block.page <= first_page + 1], body)


def abstract_text(blocks: list[Block], joiner: LineJoiner) -> str:
    text = joiner.join(block.text for block in blocks)
    label = LABEL.match(text)
    return COPYRIGHT.sub("", text[label.end() :] if label else text)


def find_keywords(blocks: list[Block], joiner: LineJoiner) -> tuple[list[str], list[Block]]:
    """The keywords, and the blocks that print them."""
    for at, block in enumerate(blocks):
        if not (label := KEYWORDS_LABEL.match(block.text)) or (
            block.text[0].islower() and ":" not in label[0]
        ):
            continue
        found = [block]
        for following in (
            other for other in blocks[at + 1 : at + 14] if other.left < block.right + 5 * block.style.size
        ):
            last = found[-1]
            is_first = len(found) == 1 and label.end() == len(block.text)
            is_next = (
                following.style.same_size(last.style)
                and 0 < following.top - last.bottom < 0.9 * last.style.size
            )
            if (
                len(following.text) > 500
                or not (is_first or (is_next and not last.ends_sentence))
                or _ends_abstract(following)
            ):
                break
            found.append(following)
        lines = [line.text for part in found for line in part.lines]
        keywords = split_keywords(joiner.join(lines))
        if len(keywords) < 2:  # one on each line
            keywords = split_keywords("\n".join(joiner.join([line]) for line in lines))
        return keywords, found
    return [], []


def _after_label(label: Block, blocks: list[Block]) -> list[Block]:
    """The text of a label that stands alone starts just below it or to its right, whatever is read between."""
    size = label.style.size
    near = [
        block
        for block in blocks
        if block is not label and block.page == label.page and -0.6 * size < block.top - label.top < 5 * size
        if (overlap(block, label) and block.top > label.top) or 0 < block.left - label.right < 8 * size
    ]
    is_alone = LABEL.fullmatch(label.text)
    near = [block for block in near if is_alone and (is_prose(block) or SUBHEAD.match(block.text))]
    first = min(near, key=lambda block: (not overlap(block, label), block.top), default=None)
    rest = blocks[blocks.index(first) :] if first else blocks[blocks.index(label) + 1 :]
    return [block for block in rest if block is not label]


def _is_short(block: Block) -> bool:
    return len(block.text) < 60 and len(block.lines) <= 2


def _ends_abstract(block: Block) -> bool:
    if KEYWORDS_LABEL.match(block.text) or NOT_ABSTRACT.match(block.text) or LABEL.match(block.text):
        return True
    return _is_short(block) and bool(number_of(block.text) or role_of(block.text) == "introduction")


def _run_from(blocks: list[Block], body: Style, labelled: bool) -> list[Block]:
    """The abstract that starts with the first block, and goes on for as long as its look does."""
    found = blocks[:1]
    text = [] if labelled and LABEL.fullmatch(blocks[0].text) else blocks[:1]
    for at, block in enumerate(blocks[1:], start=1):
        last = found[-1]
        is_below = (
            block.page == last.page and block.top > last.top and any(overlap(block, part) for part in found)
        )
        subhead = SUBHEAD.match(block.text)
        is_structured = not text or bool(SUBHEAD.match(LABEL.sub("", text[0].text, count=1)))
        is_subhead = is_structured and subhead and (subhead["stop"] is not None or block.lines[0].lead)
        if is_subhead and text and role_of(block.text) in ("introduction", "background") and _is_short(block):
            break
        if block.page > last.page + 1 or sum(len(part.text) for part in text) > LONGEST:
            break
        if not text:
            if (
                is_subhead
                or (is_prose(block) and not _ends_abstract(block) and not SMALL_PRINT.match(block.text))
                or (is_below and block.ends_sentence)
            ):
                found.append(block)
                text.append(block)
            elif is_below and _ends_abstract(block):
                break
            continue
        style = main_style(text)
        is_unfinished = not last.ends_sentence and not _is_short(last)
        if _ends_abstract(block) and not is_subhead:
            if is_below or not is_unfinished:
                break
            continue
        is_alike = (
            block.style.same_size(style) and not SMALL_PRINT.match(block.text) and not is_caption(block, body)
        )
        if is_subhead and (is_below or is_alike):
            pass
        elif not is_below:  # a sidebar or a footnote comes between, or the column has ended
            if not (is_alike and is_prose(block)):
                if (
                    _is_short(block)
                    and block.style.size >= style.size
                    and not is_unfinished
                    and block.style.bold
                ):
                    break
                continue
            if last.ends_sentence and not (labelled and _ends_soon(blocks[at:], style)):
                break
        elif not is_alike and block.style.size < style.size and is_unfinished:
            continue
        elif not (_is_short(last) and len(text) > 0 and SUBHEAD.fullmatch(last.text)):
            is_near = block.top - last.bottom < _line_distance(text) + 0.9 * style.size
            same_look = block.style[1:] == style[1:] or block.text[0].islower()
            same_width = (
                abs(block.right - max(part.right for part in text)) < 3 * style.size or len(block.lines) == 1
            )
            if not (
                is_alike and is_near and same_look and same_width and (is_prose(block) or block.ends_sentence)
            ):
                break
            if (
                not labelled
                and last.ends_sentence
                and style.looks_like(body)
                and not _ends_soon(blocks[at:], style)
            ):
                break
        found.append(block)
        text.append(block)
    return found


def _ends_soon(blocks: list[Block], style: Style) -> bool:
    """Whether a few more paragraphs lead to the keywords or the introduction."""
    alike = 0
    for block in blocks:
        if _ends_abstract(block):
            return alike < 1500
        alike += len(block.text) * block.style.same_size(style)
    return False


def _line_distance(blocks: list[Block]) -> float:
    block = max(blocks, key=lambda block: len(block.lines))
    spread = block.bottom - block.lines[0].baseline
    return spread / (len(block.lines) - 1) if spread else 1.5 * block.style.size


def _unlabelled(blocks: list[Block], body: Style) -> list[Block]:
    """The first paragraph of prose, if its look or what follows sets it apart from the body."""
    widths = sorted(
        block.right - block.left for block in blocks if block.style.looks_like(body) for _ in block.lines
    )
    usual_width = widths[len(widths) // 2] if widths else 0
    for at, block in enumerate(blocks):
        if _is_short(block) and role_of(block.text) == "introduction":
            break
        subhead = SUBHEAD.match(block.text)
        opens_structured = subhead and (subhead["stop"] or block.lines[0].lead) and is_prose(block)
        if not (opens_structured or _reads_as_abstract(block, body)):
            continue
        found = _run_from(blocks[at:], body, labelled=False)
        differs = (
            not block.style.looks_like(body) or abs(block.right - block.left - usual_width) > 2 * body.size
        )
        return found if differs or opens_structured or _ends_soon(blocks[at + len(found) :], body) else []
    return []


def _reads_as_abstract(block: Block, body: Style) -> bool:
    text = block.text
    if len(text.encode()) < SHORTEST or not is_prose(block) or block.style.size < 0.75 * body.size:
        return False
    if (
        SMALL_PRINT.match(text)
        or NOT_ABSTRACT.match(text)
        or KEYWORDS_LABEL.match(text)
        or is_caption(block, body)
    ):
        return False
    words = text.split()
    is_list_of_names = sum(word[0].isupper() for word in words) > 0.45 * len(words)
    is_sidebar = block.right - block.left < 20 * block.style.size and block.style.size < body.size
    is_licence = re.search(r"(?i)creative commons|all rights reserved|copyright", text[:250])
    return not (is_list_of_names or is_sidebar or is_licence or len(AFFILIATION.findall(text)) > 2)
