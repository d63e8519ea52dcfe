"""Mode `fast` on two cores against pymupdf4llm in one process on one core. Usage: python -m bench.fast_speed CORPUS

Both are timed as whole commands, start-up included, on the born-digital files of `long`. Needs Linux, to pin cores.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pagemill  # noqa: F401  It switches off telemetry, for the peer's process too.

BAR = 1.7

# On one core, onnxruntime's usual thread for each core of the machine would only slow the peer down.
PEER = """
import sys
from pathlib import Path

import onnxruntime

stock = onnxruntime.SessionOptions

def one_thread():
    options = stock()
    options.intra_op_num_threads = 1
    return options

onnxruntime.SessionOptions = one_thread

import pymupdf4llm
from pymupdf4llm.ocr import rapidocr_api

for path in map(Path, sys.argv[2:]):
    markdown = pymupdf4llm.to_markdown(
        path, header=False, footer=False, table_output="html", ocr_function=rapidocr_api.exec_ocr
    )
    Path(sys.argv[1], path.stem + ".md").write_text(markdown)
"""


def seconds(command, cores):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, preexec_fn=lambda: os.sched_setaffinity(0, cores))
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--files", default="*", metavar="GLOB", help="only the files whose names match")
    parser.add_argument("--kind", default="born-digital", choices=["born-digital", "scanned"])
    arguments = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    folder = arguments.corpus / "long"
    pages = {
        folder / entry["file"]: entry["pages"]
        for entry in json.loads((folder / "manifest.json").read_text())["files"]
        if entry["kind"] == arguments.kind and "/" not in entry["file"] and Path(entry["file"]).match(arguments.files)
    }
    if len(cores) < 2 or not pages:
        parser.error("needs two cores and at least one file")

    with tempfile.TemporaryDirectory() as out:
        peer = seconds([sys.executable, "-c", PEER, out, *pages], cores[:1])
        ours = seconds([sys.executable, "-m", "pagemill_cli", "parse", *pages, "-o", out, "--mode", "fast"], cores)
    count = sum(pages.values())
    print(f"{count} pages in {len(pages)} files")
    print(f"pymupdf4llm, 1 core: {peer:.1f} s, {count / peer:.2f} pages/s")
    print(f"fast, 2 cores:       {ours:.1f} s, {count / ours:.2f} pages/s")
    print(f"ratio: {peer / ours:.2f} (bar: {BAR})")
    return int(peer / ours < BAR)


if __name__ == "__main__":
    sys.exit(main())
