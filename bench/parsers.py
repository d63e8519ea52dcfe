"""Parsers that turn a file into Markdown in this process. Usage: python -m bench.parsers PARSER FILE ...

Prints the CPU seconds that each file took, as JSON, with null for a file that the parser refused.
"""

import io
import json
import sys
import time
from functools import cache
from pathlib import Path

import psutil


class Refused(Exception):
    """The parser says that it cannot read this kind of file."""


def with_pagemill(path):
    from pagemill.assemble import assemble
    from pagemill.export import Format, export
    from pagemill.modes import Mode
    from pagemill.options import Options
    from pagemill.pipeline.start import start
    from pagemill.settings import Settings
    from pagemill.sources import open_source

    options, max_pixels = Options(mode=Mode.FAST), Settings.model_fields["max_page_pixels"].default
    with open_source(path) as source:
        numbers = range(1, source.info.page_count + 1)
        pages = [start(source, number, options, max_pixels).outcome.page for number in numbers]
    document = assemble(pages, source=source.info, options=options, filename=path.name)
    export(document, Format.MARKDOWN, io.BytesIO(), images=None)


def with_docvortex(path):
    import docvortex
    from docvortex.errors import DocumentError

    try:
        result = docvortex.parse(path)
    except DocumentError as error:
        if error.code == "pdf_ocr_unsupported":
            raise Refused from error
        raise
    docvortex.render_artifact(result.middle_json, "markdown", assets=result.assets)


def with_pymupdf4llm(path):
    _use_one_thread()
    import pymupdf4llm
    from pymupdf4llm.ocr import rapidocr_api

    pymupdf4llm.to_markdown(path, header=False, footer=False, table_output="html", ocr_function=rapidocr_api.exec_ocr)


PARSERS = {"pagemill": with_pagemill, "docvortex": with_docvortex, "pymupdf4llm": with_pymupdf4llm}


@cache
def _use_one_thread():
    """On one core, onnxruntime's usual thread for each core of the machine would only slow the parser down."""
    import onnxruntime

    stock = onnxruntime.SessionOptions

    def one_thread():
        options = stock()
        options.intra_op_num_threads = 1
        return options

    onnxruntime.SessionOptions = one_thread


def _cpu_seconds():
    """With that of any processes that a parser starts."""
    process = psutil.Process()
    running = sum(sum(child.cpu_times()[:4]) for child in process.children(recursive=True))
    return time.process_time() + sum(process.cpu_times()[2:4]) + running


def _time(parser, path):
    before = _cpu_seconds()
    try:
        parser(path)
    except Refused:
        return None
    return _cpu_seconds() - before


if __name__ == "__main__":
    print(json.dumps([_time(PARSERS[sys.argv[1]], Path(file)) for file in sys.argv[2:]]))
