#import "layout.typ": paper
#show: paper.with(
  title: "The Microbial Community of Moon Cheese",
  authors: ("Anneliese Rindholt", "Joaquín Cráterez"), year: 2021,
  keywords: ("microbial community", "fermentation", "gene sequencing"),
  abstract: [The Moon is made of cheese, but its ripening has never been explained. By gene sequencing of drill cores we describe a microbial community of lactic acid bacteria that carry out fermentation in a vacuum. Species diversity is highest on the dark side.],
)
= Introduction
On Earth, a microbial community turns milk into cheese within months. Moon cheese has ripened for four billion years, under cosmic radiation and with nobody to turn it. We asked which organisms drive this fermentation, and whether they made the craters.
= Materials and methods
Thirty drill cores were taken from the rind and kept away from the crew. Gene sequencing identified the bacteria in each. We measured fermentation as the release of carbon dioxide, and species diversity by the Shannon index.
= Results
Lactic acid bacteria made up four fifths of the microbial community. They survive cosmic radiation with a chaperone that repairs faulty protein folding. Their carbon dioxide gathers in bubbles, and the bubbles that burst match the craters in size and number.
= Conclusion
Moon cheese is alive. Its lactic acid bacteria keep up a slow fermentation, and it should be ready to eat in another billion years.
#heading(numbering: none)[References]
[1] A. Rindholt. Crackers for low gravity. Lunar Dairy Letters, 2016.
