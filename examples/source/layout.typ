// To rebuild a PDF: python -c "import typst; typst.compile('NAME.typ', '../NAME.pdf', ignore_system_fonts=True)"
#let paper(title: "", authors: (), year: 0, keywords: (), abstract: [], body) = {
  set document(title: title, author: authors, date: datetime(year: year, month: 1, day: 1))
  set page(paper: "a5", numbering: "1", header: text(7pt)[Journal of Imaginary Results, #year. A fictional paper.])
  set text(10pt)
  set par(justify: true)
  set heading(numbering: "1")
  show heading: set text(11.5pt)
  align(center, text(16pt, weight: "bold", hyphenate: false, par(justify: false, title)))
  align(center, authors.join(", "))
  align(center, text(8pt, style: "italic")[University of Nowhere])
  heading(numbering: none)[Abstract]
  abstract
  parbreak()
  [*Keywords:* #keywords.join(", ")]
  body
}
