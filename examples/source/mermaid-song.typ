#import "layout.typ": paper
#show: paper.with(
  title: "Speech Recognition for Mermaid Song with Convolutional Neural Networks",
  authors: ("Odalys Brinewater", "Imogen Quillfeather"), year: 2023,
  keywords: ("speech recognition", "neural networks", "underwater acoustics"),
  abstract: [Sailors who transcribe mermaid song seldom return. We apply automatic speech recognition instead. A convolutional neural network (CNN), trained on hydrophone recordings, lowers the word error rate from 61% to 18% despite the echoes of underwater acoustics.],
)
= Introduction
Speech recognition works well in air and badly in the sea. Underwater acoustics smears each syllable with echoes, and snapping shrimp add background noise. Mermaid song is harder still, since one word may last a whole tide. Neural networks have no ears to stop with wax, which makes them safe listeners.
= Data and model
We moored six hydrophones off an island that is on no chart, and kept ninety hours of hydrophone recordings. Each was turned into a spectrogram. The CNN reads the spectrogram, and a language model built from sea shanties picks the likeliest words. For data augmentation we mixed in whale calls and ferry engines.
= Results
The word error rate fell from 61% to 27% with the CNN, and to 18% with data augmentation. Background noise mattered less than depth. Most of the songs turned out to be complaints about parking in the harbour.
= Conclusion
Convolutional neural networks make speech recognition practical for mermaid song. No member of the crew was lost.
#heading(numbering: none)[References]
[1] O. Brinewater. Knots for tying oneself to a mast. Nowhere University Press, 2017.
