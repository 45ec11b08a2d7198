"""Real PDFs for the tests, typeset with Typst."""

import json
from pathlib import Path

import typst


def literal(text):
    """Text that Typst prints as it is."""
    return "#" + json.dumps(text, ensure_ascii=False)


def typeset(path, source):
    """The PDF of this Typst source. Only Typst's own fonts are used, so it is the same on every machine."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(typst.compile(source.encode(), ignore_system_fonts=True, timestamp=0))
    return path


def make_pdf(
    path, title, abstract="", sections=None, authors=(), keywords=(), columns=1, setup="", new_pages=False
):
    """A paper. `sections` maps headings to text, a paragraph a line; `new_pages` starts a page for each.

    `setup` is Typst source that goes first. The same arguments give the same bytes.
    """
    front = [f"#align(center, text(18pt, weight: 700)[{literal(title)}])"]
    if authors:
        front.append(f"#align(center, text(12pt)[{literal(', '.join(authors))}])")
    body = [f"#heading(outlined: false)[Abstract]\n{literal(abstract)}"] if abstract else []
    if keywords:
        body.append(f"*Keywords:* {literal(', '.join(keywords))}")
    for heading, text in (sections or {}).items():
        body += ["#pagebreak()"] * new_pages + [f"= {literal(heading)}", *map(literal, text.split("\n"))]
    source = [
        f'#set page(columns: {columns}, numbering: "1")\n#set text(10pt)\n#set par(justify: true)',
        "#show heading: set text(12pt)",
        setup,
        '#place(top + center, scope: "parent", float: true)[' + "\n\n".join(front) + "]",
        *body,
    ]
    return typeset(path, "\n\n".join(source))
