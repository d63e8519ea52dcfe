"""The sets: which files each one needs parsed, and the figures that it makes of the results."""

import json
import re
import runpy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mean

import pymupdf
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from bench import headings
from bench.quality import texts
from pagemill.document import Document
from pagemill.sources import probe


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    bar: float | None = None
    note: str = ""

    @property
    def is_missed(self):
        return self.bar is not None and self.value < self.bar

    def __str__(self):
        verdict = "" if self.bar is None else f"{'MISSED' if self.is_missed else 'meets'} {self.bar:.3f}"
        return f"{self.name:<34}{self.value:.3f}  {verdict:<14}{self.note}".rstrip()


@dataclass(frozen=True)
class Run:
    corpus: Path
    folder: Path
    mode: str

    @property
    def outputs(self):
        return self.folder / self.mode

    @cached_property
    def scorer(self):
        """The functions of the corpus's own score.py."""
        return runpy.run_path(str(self.corpus / "score.py"))

    def made(self, name):
        """The place for an input that is derived from the corpus."""
        (self.folder / "inputs").mkdir(parents=True, exist_ok=True)
        return self.folder / "inputs" / name

    def markdown(self, path):
        return self.scorer["markdown_of"](path.stem, self.outputs) or ""

    def pages(self, path):
        result = self.outputs / path.stem / f"{path.stem}.json"
        return list(Document.model_validate_json(result.read_bytes()).pages) if result.exists() else []

    def fast_bar(self, bar):
        return bar if self.mode == "fast" else None

    def scored(self, name, bar):
        scores = self.scorer[name](self.corpus / name, self.outputs)
        worst = ", ".join(f"{file} {score:.2f}" for file, score in scores.items() if score < 0.8)
        return Figure(name, mean(scores.values()), bar, f"{len(scores)} files" + (worst and f"; under 0.8: {worst}"))


@dataclass(frozen=True)
class Awkward:
    run: Run

    def _entries(self):
        folder = self.run.corpus / "awkward"
        return {folder / entry["file"]: entry for entry in json.loads((folder / "manifest.json").read_text())["files"]}

    def files(self):
        return {path: entry["password"] for path, entry in self._entries().items()}

    def figures(self):
        stricter = {p: e for p, e in self._entries().items() if e.get("must_not_contain") or e.get("on_every_page")}
        failed = [path.name for path, entry in stricter.items() if not self._holds(path, entry)]
        note = f"{len(stricter)} files with forbidden phrases, or phrases for every page. {', '.join(failed)}"
        return [
            self.run.scored("awkward", self.run.fast_bar(0.93)),
            Figure("awkward, other conditions", 1 - len(failed) / len(stricter), note=note),
        ]

    def _holds(self, path, entry):
        """The manifest's conditions that score.py does not check."""
        letters = self.run.scorer["letters"]
        pages = [letters(" ".join(map(texts.block_text, page.blocks))) for page in self.run.pages(path)]
        needed = entry["must_contain"] if entry.get("on_every_page") else []
        return (
            len(pages) == entry["pages"]
            and not any(letters(phrase) in page for phrase in entry.get("must_not_contain", []) for page in pages)
            and all(fuzz.partial_ratio(letters(phrase), page) >= 90 for phrase in needed for page in pages)
        )


@dataclass(frozen=True)
class Tables:
    run: Run

    def files(self):
        return dict.fromkeys(sorted((self.run.corpus / "tables").glob("*.pdf")))

    def figures(self):
        return [self.run.scored("tables", self.run.fast_bar(0.95))]


@dataclass(frozen=True)
class Formulas:
    run: Run

    def files(self):
        return dict.fromkeys(sorted((self.run.corpus / "formulas").glob("*.pdf")))

    def figures(self):
        return [self.run.scored("formulas", None if self.run.mode == "fast" else 0.8)]


@dataclass(frozen=True)
class Geotopo:
    """Edit similarity to the book's reference text. In mode `fast`, the bar is what pymupdf4llm gets."""

    run: Run

    def files(self):
        return {self.run.corpus / "long/de-math-geotopo.pdf": None}

    def figures(self):
        [book] = self.files()
        reference = (self.run.corpus / "long/geotopo-text/GeoTopo-book.txt").read_text()
        peer = self._peer(book) if self.run.mode == "fast" else None
        measures = {
            "geotopo, Markdown as written": lambda markdown: texts.similarity(markdown, reference),
            "geotopo, markup removed": lambda markdown: texts.similarity(texts.plain(markdown), reference),
            "geotopo, prose": lambda markdown: texts.similarity(
                texts.prose(texts.plain(markdown)), texts.prose(reference)
            ),
        }
        ours = self.run.markdown(book)
        return [Figure(name, measure(ours), peer and measure(peer)) for name, measure in measures.items()]

    def _peer(self, book):
        import pymupdf4llm

        kept = self.run.made("geotopo-by-pymupdf4llm.md")
        if not kept.exists():
            kept.write_text(pymupdf4llm.to_markdown(book, header=False, footer=False, table_output="html"))
        return kept.read_text()


@dataclass(frozen=True)
class Headings:
    """The long files that have bookmarks are parsed without them."""

    run: Run

    @cached_property
    def _originals(self):
        sources = {path: probe(path) for path in sorted((self.run.corpus / "long").glob("*.pdf"))}
        return {self.run.made(f"{path.stem}-unmarked.pdf"): path for path in sources if sources[path].bookmarks}

    def files(self):
        for copy, original in self._originals.items():
            with pymupdf.open(original) as document:
                document.set_toc([])
                document.save(copy, no_new_id=True)
        return dict.fromkeys(self._originals)

    def figures(self):
        scores = [
            headings.score(path.name, self.run.pages(copy), probe(path)) for copy, path in self._originals.items()
        ]
        total = headings.total(scores)
        note = "\n    ".join(map(str, [total, *scores]))
        return [Figure("heading levels", total.right / max(total.found, 1), self.run.fast_bar(headings.BAR), note)]


@dataclass(frozen=True)
class Chinese:
    """Character error rate on pages drawn at 200 dpi, against their text layer. Differences of order count."""

    run: Run
    most_pages = 10
    """Of each file, evenly spaced."""

    @cached_property
    def _samples(self):
        """Each scan, and the text layer of its pages."""
        samples = {}
        for original in sorted((self.run.corpus / "long").glob("zh-*.pdf")):
            path = self.run.made(f"{original.stem}-scanned.pdf")
            with pymupdf.open(original) as document, pymupdf.open() as scan:
                pages = list(document.pages(step=-(-len(document) // self.most_pages)))
                for page in pages:
                    sheet = scan.new_page(width=page.rect.width, height=page.rect.height)
                    sheet.insert_image(sheet.rect, pixmap=page.get_pixmap(dpi=200))
                scan.save(path, deflate=True, no_new_id=True)
                samples[path] = [page.get_text() for page in pages]
        return samples

    def files(self):
        return dict.fromkeys(self._samples)

    def figures(self):
        pairs = []
        for path, layers in self._samples.items():
            read = {page.number: "".join(map(texts.block_text, page.blocks)) for page in self.run.pages(path)}
            pairs += [(layer, read.get(number, "")) for number, layer in enumerate(layers, 1)]
        return [
            self._error_rate("Chinese scans, error rate", pairs, texts.characters),
            self._error_rate("  Chinese characters alone", pairs, lambda text: re.sub("[^\u3400-\u9fff]", "", text)),
        ]

    @staticmethod
    def _error_rate(name, pairs, counted):
        errors = sum(Levenshtein.distance(counted(layer), counted(read)) for layer, read in pairs)
        total = sum(len(counted(layer)) for layer, _ in pairs)
        return Figure(name, errors / total, note=f"{errors} of {total} characters on {len(pairs)} pages")


SETS = {kind.__name__.lower(): kind for kind in (Awkward, Tables, Formulas, Geotopo, Headings, Chinese)}
