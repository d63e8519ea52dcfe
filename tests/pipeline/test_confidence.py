"""What lowers a page's confidence."""

from pagemill.blocks import BlockType
from pagemill.layout.region import Region
from pagemill.pipeline.confidence import Candidate, Evidence, fit_evidence, heading_evidence, page_confidence
from pagemill.pipeline.drafts import draft
from pagemill.rect import Rect
from pagemill.text.layer import TextLayer
from pagemill.text.line import Line
from tests.support import blocks

BODY = Candidate(block=blocks.body())


def line(chance, kind="text"):
    """One that is a heading with this chance."""
    evidence = heading_evidence(chance, is_heading=kind == "heading")
    return Candidate(block=blocks.block("The mill", kind), evidence=(evidence,))


def test_a_line_that_was_nearly_a_heading_lowers_it_most_where_there_are_few():
    sections = [line(1, "heading"), BODY] * 4
    assert page_confidence([BODY, line(0.35)]) < page_confidence([*sections, line(0.35)]) < page_confidence(sections)


def test_two_headings_in_a_row_may_be_one():
    heading = line(1, "heading")
    assert page_confidence([heading, heading, BODY]) < page_confidence([heading, BODY, heading]) == 1


def test_a_picture_lowers_it_most_where_it_is_large_and_there_is_little_text():
    small, large = (Candidate(block=blocks.figure(top=0.1, height=height)) for height in (0.1, 0.8))
    assert page_confidence([large, BODY]) < page_confidence([small, BODY]) < page_confidence([small, *[BODY] * 9]) < 1


def test_the_least_sure_table_counts():
    good, bad = (Candidate(block=blocks.table([["a", "b"]]), evidence=(fit_evidence(fit),)) for fit in (1, 0.6))
    assert page_confidence([good, bad]) == page_confidence([bad]) < page_confidence([good])


def test_doubtful_text_counts_by_its_length():
    short, long = (Candidate(block=blocks.block("a" * n), evidence=(Evidence(0.5, "smudged"),)) for n in (10, 1000))
    assert page_confidence([BODY, long]) < 0.7 < 0.95 < page_confidence([BODY, short])


def test_only_a_heading_that_is_more_likely_wrong_than_right_gets_a_warning():
    def warnings(kind, chance):
        rect = Rect(72, 100, 200, 112)
        region = Region(kind, rect, [Line(rect, "The mill", 12)], heading_chance=chance)
        return [warning.message for warning in draft(region, TextLayer(width=595, height=842)).scored(0.5).warnings]

    assert warnings(BlockType.HEADING, 0.42) == ["Confidence is 0.42: this may not be a heading."]
    assert warnings(BlockType.HEADING, 0.6) == warnings(BlockType.TEXT, 0.38) == []
