import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemill.assemble.flow import Element, reading_flow
from pagemill.blocks import WHOLE_PAGE, BlockSource, BlockType
from pagemill.export import Format
from tests.support.blocks import BODY, block, document, exported

TEXTS = ["", " ", "7", "iv", "A", "1.", "1.2 Rye", "(a)", "• x", "第一章", "cut-", "and so", BODY, BODY[:-1], "Table 1"]
TEXTS += ["(continued)", "<tr><td rowspan=2>a</td><td>1</td></tr><tr></tr>", "<td colspan=3>", r"\(x\)", "\x00", "-"]
edges = st.sampled_from([0, 0.03, 0.05, 0.5, 0.95, 1])
blocks = st.builds(
    block,
    st.sampled_from(TEXTS),
    st.sampled_from(BlockType),
    bbox=st.just(WHOLE_PAGE) | st.tuples(edges, edges, edges, edges),
    size=st.sampled_from([None, 0, 7, 10, 20]),
    source=st.sampled_from(BlockSource),
    image=st.sampled_from([None, None, None, "p1-1.png"]),
    level=st.sampled_from([None, 0, 1, 9]),
    bold=st.booleans(),
    continues=st.booleans(),
)


@settings(deadline=None, max_examples=30)
@given(st.lists(st.lists(blocks, max_size=6), min_size=1, max_size=4))
def test_whatever_the_blocks_none_is_lost_and_every_format_is_written(pages):
    result = document(*pages, bookmarks=[(2, "Rye", 1), (1, "", 99)])
    assert [[(b.text, b.bbox) for b in page.blocks] for page in result.pages] == [
        [(b.text, b.bbox) for b in page] for page in pages
    ]
    flow = [entry for entry in reading_flow(result, keep_headers=True) if isinstance(entry, Element)]
    assert sorted(part.block.text for element in flow for part in element.parts if part.block.text.strip()) == sorted(
        b.text for page in pages for b in page if b.text.strip()
    )
    for format in Format:
        exported(result, format)


LONG_DOCUMENT = """
import os, resource, sys
from pagemill.export import Format, export
from tests.support.blocks import BODY, block, document, heading, table

def blocks(n):
    prose = [block(f"{n} {k} {BODY}", top=0.2 + k / 100) for k in range(48)]
    return [heading(f"{n // 100 + 1}.{n % 100} Sacks", top=0.15), *prose, table([["Farm", str(n)]] * 9, top=0.7)]

result = document(*map(blocks, range(4000)))
with open(os.devnull, "wb") as out:
    export(result, Format.MARKDOWN, out, images=None)
    export(result, Format.JSON, out, images=None)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


@pytest.mark.slow
def test_4000_pages_of_50_blocks_fit_well_within_a_gigabyte():
    root = Path(__file__).parents[2]
    used = subprocess.run([sys.executable, "-c", LONG_DOCUMENT], cwd=root, capture_output=True, check=True).stdout
    assert int(used) < 600e6
