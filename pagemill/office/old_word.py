"""DOC and RTF. docvortex reads them, and what it is known to leave out gets a warning."""

import re
from pathlib import Path

import olefile
from docvortex.analyzers.native.office.doc import pieces
from docvortex.analyzers.native.office.doc.fib import FCLCB_BTE_CHPX, FCLCB_CLX, FileInformationBlock, parse_fib
from docvortex.analyzers.native.office.doc.formatting import parse_formatting_runs
from docvortex.analyzers.native.office.doc.records import DocBudget
from docvortex.analyzers.native.office.doc.sprm import walk_sprms

from pagemill.blocks import BlockType
from pagemill.office.content import Content
from pagemill.office.converted import read_converted
from pagemill.office.rtf_signs import with_signs_rewritten

_DELETED = re.compile(rb"(?<!\\)\\deleted(?![a-z])")
_HIDDEN = re.compile(rb"(?<!\\)\\v1?(?![a-z\d])")
_CHECK_BOX = re.compile(b"FORMCHECKBOX|" + "FORMCHECKBOX".encode("utf-16-le"))
_DROP_DOWN = re.compile(b"FORMDROPDOWN|" + "FORMDROPDOWN".encode("utf-16-le"))
_NOT_SHOWN = re.compile(r"\x13[^\x14\x15]*|[\0-\x06\x08\x0e-\x1f]")
"""A field's code, and the signs that stand for objects."""
_DOC_DELETED, _DOC_INSERTED, _DOC_HIDDEN = 0x0800, 0x0801, 0x083C
"""The codes of these properties of a run."""
_LEFT_OUT = "The file's {} were left out. Save it as DOCX to have them read."


def read_doc(path: Path, content: Content) -> None:
    _read(path.read_bytes(), "doc", content)
    with olefile.OleFileIO(path) as file:
        document = file.openstream("WordDocument").read()
        header = parse_fib(document)
        table_name = "1Table" if header.base.uses_1table else "0Table"
        table = file.openstream(table_name).read() if file.exists(table_name) else b""
    if _DROP_DOWN.search(document):
        content.warn(_LEFT_OUT.format("drop-down lists"))
    properties = _run_properties(document, header, table)
    if properties & {_DOC_DELETED, _DOC_INSERTED}:
        content.warn_of_tracked_changes()
    if _DOC_HIDDEN in properties:
        content.warn_of_hidden_text()
    if header.ccp_textbox or header.ccp_annotation:
        _add_text_boxes_and_comments(document, header, table, content)


def read_rtf(path: Path, content: Content) -> None:
    data = with_signs_rewritten(path.read_bytes())
    if _HIDDEN.search(data):
        content.warn_of_hidden_text()
    # docvortex would join deleted text to the text that replaces it. Hidden text it leaves out.
    data, deletions = _DELETED.subn(rb"\\v", data)
    if deletions:
        content.warn_of_tracked_changes()
    if not data.rstrip(b"\0\r\n ").endswith(b"}"):
        content.warn("The file is cut short. Its end is missing.")
    if rb"\shptxt" in data:
        content.warn(_LEFT_OUT.format("text boxes"))
    _read(data, "rtf", content)


def _run_properties(document: bytes, header: FileInformationBlock, table: bytes) -> set[int]:
    """The codes of those that some run of a DOC file switches on."""
    place, found = header.pair(FCLCB_BTE_CHPX), list[tuple[int, bytes]]()
    runs = parse_formatting_runs(
        document, table, b"", chpx_offset=place.fc, chpx_size=place.lcb, papx_offset=0, papx_size=0, budget=DocBudget()
    )
    for properties in {run.grpprl for run in runs.characters}:
        walk_sprms(properties, lambda code, setting: found.append((code, setting)))
    return {code for code, setting in found if setting in (b"\x01", b"\x81")}  # On, or the opposite of its style.


def _add_text_boxes_and_comments(document: bytes, header: FileInformationBlock, table: bytes, content: Content) -> None:
    """A DOC file keeps their text after that of the body, where docvortex does not look. It is read without marks."""
    place, budget = header.pair(FCLCB_CLX), DocBudget()
    stored = pieces.parse_clx(table, offset=place.fc, size=place.lcb, budget=budget)
    codec = pieces.codec_for_lid(header.base.lid)
    text = pieces.extract_text(document, stored, total_cp=header.total_story_cp, codec=codec, budget=budget)

    def paragraphs(story: str, length: int) -> list[str]:
        start = header.story_bases[story]
        shown = _NOT_SHOWN.sub("", text.text_between(start, start + length)).replace("\a", " ")
        return [line.strip() for line in shown.splitlines() if line.strip()]

    for paragraph in paragraphs("textbox", header.ccp_textbox):
        content.add_text(BlockType.TEXT, paragraph)
    for paragraph in paragraphs("annotation", header.ccp_annotation):
        content.add_text(BlockType.FOOTNOTE, f"Comment: {paragraph}")


def _read(data: bytes, file_type: str, content: Content) -> None:
    if _CHECK_BOX.search(data):
        content.warn(_LEFT_OUT.format("check boxes"))
    read_converted(data, file_type, content)
