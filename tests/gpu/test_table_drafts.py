"""In hybrid, a one-pass model's table is held against the one that split built from the text layer."""

import pytest

from pagemill.options import Options
from pagemill.tables import read_table
from tests.support import pdfs
from tests.support.reading import split
from tests.support.scripted import ScriptedEngine, reader_with

ROWS = [list(row) for row in pdfs.TABLE]


def otsl(rows):
    cells = "".join("".join(f"<fcel>{cell}" for cell in row) + "<nl>" for row in rows)
    return f"<otsl><loc_50><loc_100><loc_450><loc_400>{cells}</otsl>"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return split(pdfs.table_pdf(tmp_path_factory.mktemp("drafts") / "a.pdf"), model="granite-docling")


@pytest.mark.parametrize(
    ("answer", "source", "degraded"),
    [
        (otsl(ROWS), "model", False),
        (otsl(ROWS[:-1]), "text_layer", False),
        (otsl([*ROWS[:-1], [*ROWS[-1][:-1], ROWS[-1][-1] + "0"]]), "text_layer", False),
        ("", "text_layer", True),
    ],
    ids=["faithful", "a row lost", "a digit added", "no answer"],
)
async def test_the_table_comes_out_whole_whatever_the_model_answers(page, answer, source, degraded):
    reader = reader_with(ScriptedEngine(lambda _: answer), model="granite-docling")
    result = (await reader.read(page, Options(mode="hybrid", model="granite-docling"))).page
    [table] = [block for block in result.blocks if block.type == "table"]
    assert [[cell.text for cell in row] for row in read_table(table.text)] == ROWS
    assert (table.source, result.degraded) == (source, degraded)
