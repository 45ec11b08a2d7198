#import "layout.typ": paper
#show: paper.with(
  title: "A Neural Network Predicts Protein Folding in Dragon Scales",
  authors: ("Imogen Quillfeather", "Tobias Marrowgate"), year: 2024,
  keywords: ("protein folding", "neural network", "heat resistance"),
  abstract: [Dragon scales keep their shape in an open flame. We trace this heat resistance to protein folding, and train a neural network to predict the folded structure of scale keratin from its amino acid sequence. The neural network finds the right fold for 41 of 48 imaginary proteins.],
)
= Introduction
Most proteins unfold well below the boiling point of water. Scale keratin does not, and armourers have long wished to know why. Protein folding is hard to observe in a living dragon, because the animal objects. A neural network that predicts the fold from the amino acid sequence would spare both parties.
= Methods
We gathered shed scales from eleven abandoned lairs and read the amino acid sequence of each protein. A contact map records which residues touch in the folded structure. The neural network was trained to draw the contact map, and molecular dynamics then relaxed each predicted structure at nine hundred degrees.
= Results
The predicted contact map agreed with crystallography for 41 of the 48 proteins. Every scale keratin with high heat resistance held a ladder of disulfide bonds. When we removed the disulfide bonds in molecular dynamics, protein folding failed at the temperature of weak tea.
= Conclusion
A small neural network is enough to predict protein folding in dragon scales. Disulfide bonds explain their heat resistance, and may lead to better oven gloves.
#heading(numbering: none)[References]
[1] T. Marrowgate. Collecting specimens at a run. Field Notes from Nowhere, 2019.
