"""How fast mode `fast` is, beside an earlier release and other parsers. Needs Linux, to pin cores.

Usage: python -m bench.fast_speed CORPUS [--release FOLDER] [--long]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import pagemill  # noqa: F401  It switches off telemetry, for the other processes too.
from bench.parsers import PARSERS

ROOT = Path(__file__).parents[1]
PACKAGES = (".", "api", "cli", "cpu_worker", "gpu_worker", "queue")
RELEASE_BAR = 3
"""Against commit c2b2698."""
LONG_BAR = 1.7


def run(arguments, cores, checkout=ROOT):
    """The seconds that Python takes with these arguments and that checkout's code, and what it prints."""
    paths = [*(str(checkout / package) for package in PACKAGES), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONDONTWRITEBYTECODE": ""}
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=checkout,
        env=environment,
        capture_output=True,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        check=False,
    )
    if done.returncode:
        sys.exit(f"A parser failed in {checkout}:\n{done.stderr}")
    return time.perf_counter() - started, done.stdout


def command_seconds(files, cores, checkout=ROOT):
    """The whole command, start-up included. Its output folder is new, so nothing is taken from an earlier run."""
    with tempfile.TemporaryDirectory() as out:
        return run(["-m", "pagemill_cli", "parse", *files, "-o", out, "--mode", "fast"], cores, checkout)[0]


def wall_and_cpu(files, cores, checkout):
    before = os.times()
    seconds, after = command_seconds(files, cores, checkout), os.times()
    return seconds, after.children_user + after.children_system - before.children_user - before.children_system


def against_release(files, cores, release, repeats):
    checkouts = (release, ROOT)
    for checkout in checkouts:
        command_seconds(files[:1], cores, checkout)  # This compiles the code and fills the disk's cache.
    times = [[wall_and_cpu(files, cores, checkout) for checkout in checkouts] for _ in range(repeats)]
    rounds, cpu_rounds = ([[pair[kind] for pair in each] for each in times] for kind in (0, 1))
    cpu_before, cpu_now = map(median, zip(*cpu_rounds, strict=True))
    before, now = map(median, zip(*rounds, strict=True))
    print(f"pagemill parse --mode fast, {len(files)} files, {len(cores)} cores, median of {repeats}")
    print(f"  release {before:.1f} s, now {now:.1f} s; each round: {', '.join(f'{a / b:.2f}' for a, b in rounds)}")
    print(f"  CPU time: release {cpu_before:.1f} s, now {cpu_now:.1f} s, a ratio of {cpu_before / cpu_now:.2f}")
    print(f"  ratio: {before / now:.2f} (bar: {RELEASE_BAR})", flush=True)
    return before / now >= RELEASE_BAR


def cpu_a_page(files, cores, parsers):
    print(f"CPU ms from a file of one page to Markdown, one core, after a first file, {len(files)} files", flush=True)
    seconds = {}
    for name in parsers:
        output = run(["-m", "bench.parsers", name, files[0], *files], cores[:1])[1]
        seconds[name] = json.loads(output.splitlines()[-1])[1:]
        print_times(name, seconds[name])
    read_by_all = [times for times in zip(*seconds.values(), strict=True) if None not in times]
    if 0 < len(read_by_all) < len(files):
        print(f"The same for the {len(read_by_all)} files that no parser refused")
        for name, times in zip(seconds, zip(*read_by_all, strict=True), strict=True):
            print_times(name, times)


def print_times(name, seconds):
    """A file that the parser refused has no time."""
    ms = [1000 * each for each in seconds if each is not None]
    figures = f"mean {mean(ms):4.0f}  median {median(ms):4.0f}" if ms else ""
    refused = f"  refused {len(seconds) - len(ms)}" if len(ms) < len(seconds) else ""
    print(f"  {name:12} {figures}{refused}", flush=True)


def against_pymupdf4llm(folder, cores, kind, pattern):
    pages = {
        folder / entry["file"]: entry["pages"]
        for entry in json.loads((folder / "manifest.json").read_text())["files"]
        if entry["kind"] == kind and "/" not in entry["file"] and Path(entry["file"]).match(pattern)
    }
    if not pages:
        sys.exit(f"No {kind} file in {folder} matches {pattern}.")
    peer, ours = run(["-m", "bench.parsers", "pymupdf4llm", *pages], cores[:1])[0], command_seconds(pages, cores)
    count = sum(pages.values())
    print(f"{count} pages in {len(pages)} files, start-up included")
    print(f"  pymupdf4llm, 1 core: {peer:.1f} s, {count / peer:.2f} pages/s")
    print(f"  fast, {len(cores)} cores:       {ours:.1f} s, {count / ours:.2f} pages/s")
    print(f"  ratio: {peer / ours:.2f} (bar: {LONG_BAR})")
    return peer / ours >= LONG_BAR


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--release", type=Path, metavar="FOLDER", help="a checkout to time on `structure` too")
    parser.add_argument("--long", action="store_true", help="time `long` against pymupdf4llm, in place of `structure`")
    parser.add_argument("--kind", default="born-digital", choices=["born-digital", "scanned"], help="of `long`")
    parser.add_argument("--files", default="*", metavar="GLOB", help="only the files whose names match")
    parser.add_argument("--parsers", nargs="*", default=list(PARSERS), choices=PARSERS, help="the parsers to time")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    corpus, cores = arguments.corpus.resolve(), sorted(os.sched_getaffinity(0))[: arguments.cores]
    if len(cores) < arguments.cores:
        parser.error(f"needs {arguments.cores} cores")
    if arguments.long:
        return int(not against_pymupdf4llm(corpus / "long", cores, arguments.kind, arguments.files))

    files = sorted(path for path in (corpus / "structure").glob("*.pdf") if path.match(arguments.files))
    if not files:
        parser.error(f"no PDF in {corpus / 'structure'} matches {arguments.files}")
    if arguments.release and not (arguments.release / "cli/pagemill_cli").is_dir():
        parser.error(f"{arguments.release} is not a checkout of Pagemill")
    passed = not arguments.release or against_release(files, cores, arguments.release.resolve(), arguments.repeats)
    cpu_a_page(files, cores, arguments.parsers)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
