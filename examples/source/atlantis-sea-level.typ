#import "layout.typ": paper
#show: paper.with(
  title: "Sea Level Rise and Flood Defences in Late Atlantis",
  authors: ("Thessaly Deepmoor", "Odalys Brinewater"), year: 2019,
  keywords: ("sea level rise", "climate change", "flood defences"),
  abstract: [Atlantis is said to have sunk in a day. Sediment cores and council minutes show three centuries of sea level rise instead, driven by climate change. The city planned flood defences eleven times and never paid for them.],
)
= Introduction
Legend blames the loss of Atlantis on angry gods. Coastal cities that face climate change today may learn more from its accounts than from its myths. We reconstruct sea level rise around the island, and set it beside the record of public spending on flood defences.
= Sources
Nine sediment cores were raised from the inner harbour and dated by their shells. The council minutes survive on clay tablets, which kept well under water. From both we built a yearly series of storm surges, sea walls and tax revenue.
= Findings
The sediment cores show steady sea level rise of four millimetres a year. After each storm surge the council ordered a higher sea wall, and within five years moved the money to statues. The last tablet appoints a committee on flood risk.
= Conclusion
Atlantis had ample warning of climate change. Flood defences would have cost less than its statues, which are now hard to visit.
#heading(numbering: none)[References]
[1] T. Deepmoor. Reading clay tablets while holding one's breath. Sunken Archives, 2015.
