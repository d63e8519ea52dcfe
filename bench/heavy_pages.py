"""How mode `fast` grows on heavy pages. Usage: python -m bench.heavy_pages [CASE ...]

`pagemill parse` reads ten copies of each case at a tenth of its size, and then one in full, on one core. So both runs
are long beside start-up, which is taken off. A case fails if it loses words, needs more than a CPU worker's memory,
or grows too fast.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pymupdf
from PIL import Image, ImageDraw

MOST_GROWTH = 15
"""In CPU time, for ten times the size."""
START_UPS = 3
"""Of a page with one word. The quickest counts."""
MOST_MIB = 2048
DRAWING_SECONDS = 10
PROSE = "the mill stands where a river narrows and its wheel has turned for three hundred years".split()  # noqa: SIM905


def drawing(path, lines):
    """A site plan on A1, with a label for every hundred lines."""
    chance, labels = random.Random(0), [f"Plot{number:04}" for number in range(lines // 100)]
    with pymupdf.open() as document:
        page = document.new_page(width=2384, height=1684)
        for number, label in enumerate(labels):
            page.insert_text((80 + number % 20 * 112, 100 + number // 20 * 150), label, fontsize=9)
        strokes = []
        for _ in range(lines):
            x, y = chance.uniform(60, 2260), chance.uniform(60, 1560)
            across, down = chance.choice([(1, 0), (0, 1), (chance.random(), chance.random())])
            length = chance.uniform(5, 60)
            strokes.append(f"{x:.1f} {y:.1f} m {x + across * length:.1f} {y + down * length:.1f} l S")
        stream = page.get_contents()[0]
        document.update_stream(stream, "\n".join(["0.3 w", *strokes, ""]).encode() + document.xref_stream(stream))
        document.save(path)
    return labels


def table(path, rows, columns=60):
    """With every rule drawn."""
    cells = [[f"{row + 100}.{column:02}" for column in range(columns)] for row in range(rows)]
    right, bottom = 40 + 40 * columns, 40 + 13 * rows
    rules = [f"40 {y} m {right} {y} l S" for y in range(40, bottom + 1, 13)]
    rules += [f"{x} 40 m {x} {bottom} l S" for x in range(40, right + 1, 40)]
    texts = [
        (45 + 40 * column, 49.5 + 13 * row, cells[row][column]) for row in range(rows) for column in range(columns)
    ]
    _write_page(path, (right + 40, bottom + 40), texts, rules)
    return [cell for row in cells for cell in row]


def words(path, count):
    """Columns of 250 lines, in paragraphs of ten. Each line of ten words starts with a word of its own."""
    chance, texts = random.Random(0), []
    for number in range(count // 10):
        column, row = divmod(number, 250)
        text = " ".join([f"w{number:04}", *chance.choices(PROSE, k=9)])
        texts.append((40 + 320 * column, 50 + 10 * row + 8 * (row // 10), text))
    _write_page(path, (texts[-1][0] + 360, 2800), texts)
    return [text.split()[0] for _, _, text in texts]


def photo(path, megapixels):
    """A sign with a few words on it."""
    height = round((megapixels * 1e6 * 3 / 4) ** 0.5)
    image, texts = Image.new("RGB", (height * 4 // 3, height), "ivory"), ["Wheat", "Barley", "Flour"]
    ImageDraw.Draw(image).text((height // 8, height // 8), " and ".join(texts), "navy", font_size=height // 30)
    image.save(path, quality=85)
    return texts


def sheet(path, rows):
    book = openpyxl.Workbook(write_only=True)
    cells = book.create_sheet("Sacks")
    cells.append(["Sack", "Grain", "Farm", "Weight", "Price", "Paid"])
    for row in range(rows):
        cells.append([f"s{row:06}", "wheat", f"Farm {row % 97}", row % 50 + 0.5, row * 3, row % 2 == 0])
    book.save(path)
    return [f"s{row:06}" for row in range(rows)]


CASES = {
    "drawing": (drawing, ".pdf", 20_000, "lines"),
    "table": (table, ".pdf", 300, "rows of 60"),
    "words": (words, ".pdf", 50_000, "words"),
    "photo": (photo, ".jpg", 150, "megapixels"),
    "sheet": (sheet, ".xlsx", 200_000, "rows"),
}


def _write_page(path, size, texts, strokes=()):
    """`texts` are each an x, a y from the top, and a string."""
    shown = [f"1 0 0 1 {x} {size[1] - y} Tm ({text}) Tj" for x, y, text in texts]
    with pymupdf.open() as document:
        page = document.new_page(width=size[0], height=size[1])
        page.insert_text((0, 0), " ")  # This gives it the font and a content stream.
        document.update_stream(page.get_contents()[0], "\n".join([*strokes, "BT /helv 8 Tf", *shown, "ET"]).encode())
        document.save(path)


class Cost(NamedTuple):
    seconds: float
    mib: int
    """Of the largest process."""
    output: str


def parse(path, copies=1):
    paths = [path, *(shutil.copy(path, path.with_stem(f"{path.stem}-{copy}")) for copy in range(1, copies))]
    command = [sys.executable, "-m", "pagemill_cli", "parse", *paths, "-o", path.parent, "--mode", "fast", "--force"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    with process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{path.name} was not parsed:\n{errors}")
    output = (path.parent / path.stem / f"{path.stem}.json").read_text()
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, output)


def measure(name, folder, start_up):
    """Print the case's figures, and say whether it passed."""
    make, suffix, full, unit = CASES[name]
    seconds, passed = [], True
    for size, copies in ((full // 10, 10), (full, 1)):
        path = folder / f"{name}-{size}{suffix}"
        # In a process of its own, or its memory would be counted as the parser's.
        with ProcessPoolExecutor(1) as maker:
            expected = maker.submit(make, path, size).result()
        cost = parse(path, copies)
        lost = len(set(expected) - set(re.findall(r"\w+(?:\.\d+)?", cost.output.replace("\\n", " "))))
        seconds.append((cost.seconds - start_up) / copies)
        passed &= not lost and cost.mib <= MOST_MIB and (name != "drawing" or cost.seconds / copies < DRAWING_SECONDS)
        print(f"{name:8}{size:8,} {unit:11}{seconds[-1]:6.1f} s{cost.mib:6} MiB  {lost} of {len(expected)} words lost")
    growth = seconds[1] / seconds[0]
    passed &= growth <= MOST_GROWTH
    print(f"{name:8}grows {growth:.1f} times: {'passed' if passed else 'FAILED'}", flush=True)
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; by default all")
    names = parser.parse_args().cases or list(CASES)
    if unknown := set(names) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as folder:
        _write_page(Path(folder, "word.pdf"), (595, 842), [(72, 72, "Mill")])
        start_up = min(parse(Path(folder, "word.pdf")).seconds for _ in range(START_UPS))
        print(f"start-up: {start_up:.1f} s of CPU")
        results = [measure(name, Path(folder), start_up) for name in names]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
