"""The `extract` command as a user runs it: start-up, many records beside YAKE, memory, and long papers.

OMP_NUM_THREADS=1 python -m benchmarks.keyphrase_speed FOLDER PDF [--papers N]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from keyshelf.readers.records import record_lines

EXTRACT = [sys.executable, "-m", "keyshelf", "extract", "--json"]
YAKE = """
import json, sys, yake
extractor = yake.KeywordExtractor(top=10)
for record in map(json.loads, open(sys.argv[1])):
    sections = [line for section in record["sections"] for line in (section["heading"], section["text"])]
    print(extractor.extract_keywords("\\n".join([record["title"], record["abstract"], *sections])))
"""


def measure(label: str, command: list[str]) -> None:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
    print(f"{label:38}{cpu:7.2f} s CPU{wall:7.2f} s wall{megabytes:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pdf")
    parser.add_argument("--papers", type=int, default=80, help="of each full-text collection")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("*.jsonl*"))
    lines = chain.from_iterable(islice(record_lines(path), arguments.papers) for path in files)
    records = [record for _, line in lines if (record := json.loads(line))["sections"]]
    measure("extract, one PDF", [*EXTRACT, arguments.pdf])
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "records.jsonl")
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        measure(f"extract, {len(records)} records", [*EXTRACT, str(path)])
        measure(f"YAKE, {len(records)} records", [sys.executable, "-c", YAKE, str(path)])
        for joined in (4, 16, 64):
            texts = [section["text"] for record in records[:joined] for section in record["sections"]]
            path.write_text(json.dumps({"sections": [{"heading": "", "text": text} for text in texts]}))
            measure(
                f"extract, one paper of {sum(len(text.split()) for text in texts):,} words",
                [*EXTRACT, str(path)],
            )


if __name__ == "__main__":
    main()
