"""Parse the corpus with `pagemill parse` and score the results. Exits with 1 if a bar is missed."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from bench.quality.sets import SETS, Run


def parse(files, run, server):
    """One command for all the files that share a password. A file that fails has no output, and scores zero."""
    by_password = defaultdict(list)
    for path, password in files.items():
        by_password[password or ""].append(path)
    for password, paths in by_password.items():
        command = [sys.executable, "-m", "pagemill_cli", "parse", *paths, "-o", run.outputs, "--mode", run.mode]
        command += ["--server", server] if server else []
        subprocess.run(command, env={**os.environ, "PAGEMILL_PASSWORD": password}, check=False)


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.quality", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with score.py, awkward, tables, formulas and long")
    parser.add_argument("--mode", default="fast", choices=["fast", "hybrid", "vlm"])
    parser.add_argument("--sets", nargs="+", choices=SETS, help="by default, all that apply to the mode")
    parser.add_argument("--server", metavar="URL", help="parse on this service and not in local processes")
    parser.add_argument("-o", "--output", type=Path, help="where results are kept; by default a new temporary folder")
    parser.add_argument("--resume", action="store_true", help="keep the results that are already there")
    arguments = parser.parse_args()

    folder = arguments.output or Path(tempfile.mkdtemp(prefix="pagemill-quality-"))
    run = Run(arguments.corpus, folder, arguments.mode)
    if run.outputs.exists() and not arguments.resume:
        parser.error(f"{run.outputs} holds earlier results. Give --resume, or another folder.")
    names = arguments.sets or [name for name in SETS if (name, run.mode) != ("formulas", "fast")]
    sets = [SETS[name](run) for name in names]
    parse({path: password for each in sets for path, password in each.files().items()}, run, arguments.server)

    figures = [figure for each in sets for figure in each.figures()]
    report = "\n".join([f"Mode {run.mode}; results in {run.outputs}", *map(str, figures)])
    (folder / f"{run.mode}.txt").write_text(report + "\n")
    print(report)
    return int(any(figure.is_missed for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
