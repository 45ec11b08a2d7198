"""Tesseract against RapidOCR, on pictures of pages whose text layer gives the right answer.

    python -m benchmarks.ocr FOLDER_OF_PDFS

RapidOCR is measured if it is installed (`rapidocr` and `opencv-python-headless`). Each gets one core.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import pypdfium2

from benchmarks.reading import bag_f1
from keyshelf.readers.pdf.ocr import Image, Scanner, render
from keyshelf.settings import Settings

PAGES = 4


def engines() -> dict[str, Callable[[Image], str]]:
    scanner = Scanner(Settings().cache, lambda: None)
    found = {"Tesseract": lambda image: " ".join(line.text for line in scanner.read(image, 1).lines)}
    try:
        from rapidocr import RapidOCR
    except ImportError:
        return found
    rapid = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})
    return found | {"RapidOCR": lambda image: " ".join(rapid(image.pixels).txts)}


def main() -> None:
    paths = sorted(Path(sys.argv[1]).glob("*.pdf"))
    pages = [pypdfium2.PdfDocument(path)[1] for path in paths[:: max(1, len(paths) // PAGES)][:PAGES]]
    samples = [(render(page), page.get_textpage().get_text_range()) for page in pages]
    for name, read in engines().items():
        start = sum(os.times()[:4])  # with that of child processes
        scores = [bag_f1(read(image), text) for image, text in samples]
        seconds = (sum(os.times()[:4]) - start) / len(samples)
        print(f"{name:10} word F1 {fmean(scores):.3f}  {seconds:.1f} s of CPU a page")


if __name__ == "__main__":
    main()
