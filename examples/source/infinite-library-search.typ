#import "layout.typ": paper
#show: paper.with(
  title: "Keyphrase Extraction for an Infinite Digital Library",
  authors: ("Cornelius Foliant", "Zahir Loomwright"), year: 2022,
  keywords: ("keyphrase extraction", "digital libraries", "information retrieval"),
  abstract: [A digital library that holds every possible book is hard to browse. We use keyphrase extraction and sentence embeddings to offer faceted search over its shelves. Readers found the book they wanted in nine minutes, where the card catalogue took several lifetimes.],
)
= Introduction
Information retrieval assumes that the collection ends somewhere. Ours does not, and nearly all of its books are nonsense. Keyphrase extraction helps twice: it tells readers what a book is about, and a book with no keyphrases can be put back unread.
= System
Candidate phrases are noun phrases. A neural network turns each phrase and each chapter into sentence embeddings, and we keep the phrases that lie closest to the chapters. These become the facets of a search engine. Faceted search then narrows the digital library one click at a time.
= User study
Twenty librarians each looked for their own biography. With faceted search all of them found one, and three found a true one. Sentence embeddings helped most when the search query and the book used different words.
= Conclusion
Keyphrase extraction makes an infinite digital library usable. Indexing is still under way.
#heading(numbering: none)[References]
[1] C. Foliant. On running out of shelf marks. Transactions on Endless Collections, 2018.
