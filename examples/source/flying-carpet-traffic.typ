#import "layout.typ": paper
#show: paper.with(
  title: "Reinforcement Learning for Flying Carpet Traffic Control",
  authors: ("Zahir Loomwright", "Petra Windlesham"), year: 2024,
  keywords: ("reinforcement learning", "traffic control", "collision avoidance"),
  abstract: [Flying carpets crowd the sky above the bazaar each morning. We treat traffic control as a reinforcement learning problem in which every carpet is an agent. The learned policy improves collision avoidance and shortens travel time by a third.],
)
= Introduction
A flying carpet has no brakes, and its rider is often asleep. Traffic control by flags and shouting fails once more than forty carpets share a minaret. Reinforcement learning lets each carpet learn collision avoidance from experience, in a simulator where a fall costs nothing.
= Approach
Each agent sees its eight nearest neighbours and the wind. A neural network maps this view to a change of height and heading. The reward function charges for travel time, near misses and spilled tea. We trained the policy for two million simulated mornings.
= Experiments
Against fixed air lanes, the learned policy cut travel time by 34% and near misses by 90%. Without the charge for tea, the reward function produced barrel rolls. Traffic congestion returned only on the day of the kite festival.
= Conclusion
Reinforcement learning gives flying carpets safe traffic control without a tower. Broomsticks are left for future work.
#heading(numbering: none)[References]
[1] P. Windlesham. The aerodynamics of tassels. Annals of Unlikely Transport, 2020.
