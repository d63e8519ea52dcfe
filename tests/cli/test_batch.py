"""Which inputs a batch finds, where their outputs go, and what it skips. The parser here only echoes each file."""

import asyncio
import os
import shutil
import zipfile
from pathlib import Path, PurePosixPath

import pytest

from pagemill.errors import BadInput, Unavailable
from pagemill_cli.batch.display import progress_line
from pagemill_cli.batch.files import Folder
from pagemill_cli.batch.inputs import Input, Inputs
from pagemill_cli.batch.outputs import Outputs
from pagemill_cli.batch.parser import Outcome, Request
from pagemill_cli.batch.runner import Batch
from pagemill_cli.batch.tally import Tally


class Echo:
    at_once = 4

    def __init__(self, request):
        self.recipe = request.recipe("echo")
        self.seen = []

    async def parse(self, job):
        text = await asyncio.to_thread(Path(job.input.address).read_text)
        self.seen.append(text)
        if fault := {"bad": BadInput("It is bad."), "unreachable": Unavailable("The engine is unreachable.")}.get(text):
            raise fault
        job.scratch.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(job.archive, "w") as archive:
            for name in ("any.md", "any.json", f"images/{text}.jpg"):
                archive.writestr(name, text)
        return Outcome([], pages_failed=int(text == "partial"))

    async def close(self):
        pass


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def parse(*paths, output="out", force=False, **request):
    batch = Batch(Echo(Request(**request)), Outputs(Folder(Path(output))), Path(output, ".pagemill"), Tally(), force)
    asyncio.run(batch.run(Inputs(paths, output)))
    return batch


def listing(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def markdown(root="out"):
    return {str(path.relative_to(root)): path.read_text() for path in Path(root).rglob("*.md")}


def test_the_tree_is_mirrored_and_other_files_are_left_alone():
    write({"in/a.pdf": "a", "in/x/y/b.PNG": "b", "in/2301.01234": "%PDF-", "in/notes.txt": "", "in/._a.pdf": ""})
    Path("in/x/loop").symlink_to(Path("in").resolve())
    parse("in")
    assert markdown() == {"a/a.md": "a", "x/y/b/b.md": "b", "2301.01234/2301.01234.md": "%PDF-"}
    assert listing("out") == ["2301.01234", "a", "x"]
    assert listing("out/a") == [".pagemill-receipt", "a.json", "a.md", "images"]


def test_files_of_one_name_are_kept_apart_and_keep_their_folders_when_more_arrive():
    write({"in/a.pdf": "pdf", "in/a.png": "png"})
    parse("in")
    write({"in/a.docx": "docx"})
    assert parse("in").parser.seen == ["docx"]
    assert markdown() == {"a/a.md": "pdf", "a-png/a-png.md": "png", "a-docx/a-docx.md": "docx"}


@pytest.mark.parametrize("commands", [[("x/a.pdf", "y/a.pdf", "z/A.pdf")], [("x/a.pdf",), ("y/a.pdf",), ("z/A.pdf",)]])
def test_files_of_one_name_from_different_folders_never_overwrite_each_other(commands):
    write({"x/a.pdf": "x", "y/a.pdf": "y", "z/A.pdf": "z"})
    for paths in commands:
        parse(*paths)
    assert sorted(markdown().values()) == ["x", "y", "z"]


def test_several_folders_keep_their_names():
    write({"x/a.pdf": "x", "y/a.pdf": "y"})
    parse("x", "y/")
    assert markdown() == {"x/a/a.md": "x", "y/a/a.md": "y"}


def test_odd_names_stay_inside_the_output():
    write({"...pdf": "dots", "长" * 83 + ".pdf": "long", "[b] %20#.pdf": "signs"})
    parse("...pdf", "长" * 83 + ".pdf", "[b] %20#.pdf")
    assert sorted(markdown().values()) == ["dots", "long", "signs"]


@pytest.mark.parametrize("output", ["in/out", "in"])
def test_outputs_inside_the_input_are_not_taken_for_inputs(output):
    write({"in/a.pdf": "a"})
    parse("in", output=output)
    assert parse("in", output=output).tally.found == 1


def test_only_what_changed_is_redone():
    write({"in/same.pdf": "same", "in/edited.pdf": "old", "in/removed.pdf": "removed"})
    parse("in", pages="1-2, 4")
    before = Path("in/edited.pdf").stat()
    write({"in/edited.pdf": "new"})
    os.utime("in/edited.pdf", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("out/removed/removed.md").unlink()
    shutil.move("in", "moved")

    assert sorted(parse("moved", pages="1-2,4", password="other").parser.seen) == ["new", "removed"]
    assert listing("out/edited/images") == ["new.jpg"]


@pytest.mark.parametrize("change", [{"pages": "1"}, {"ocr": True}, {"page_markers": True}, {"force": True}])
def test_other_options_redo_the_file(change):
    write({"a.pdf": "a"})
    parse("a.pdf")
    assert parse("a.pdf", **change).parser.seen == ["a"]


def test_a_list_of_pages_is_not_mistaken_for_one_page():
    assert Request(pages="1 2").recipe("") != Request(pages="12").recipe("")


def test_bad_files_stop_nothing_and_are_tried_again():
    write({"in/a.pdf": "bad", "in/b.pdf": "partial", "in/c.pdf": "good"})
    Path("in/d.pdf").symlink_to("nowhere")
    failures = {input.address: why for input, why in parse("in").tally.failures}
    assert failures["in/a.pdf"] == "It is bad."
    assert failures["in/b.pdf"].startswith("1 page failed")
    assert failures["in/d.pdf"] == "No such file or directory."
    assert markdown() == {"b/b.md": "partial", "c/c.md": "good"}
    assert sorted(parse("in").parser.seen) == ["bad", "partial"]


def test_a_result_that_was_cut_short_is_written_again_and_is_no_input(monkeypatch):
    write({"in/a.pdf": "a"})
    write_file = Folder.write

    def fill_the_disk(self, name, content):
        if name.endswith(".json"):
            raise OSError("No space left on device")
        write_file(self, name, content)

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "write", fill_the_disk)
        assert parse("in", output="in").tally.failures
    assert Path("in/a/a.md").exists()
    again = parse("in", output="in").tally
    assert (again.found, again.parsed) == (1, 1)


def test_a_fault_that_is_no_files_own_ends_the_batch():
    write({"a.pdf": "unreachable"})
    with pytest.raises(Unavailable):
        parse("a.pdf")


def test_a_folder_that_goes_away_while_it_is_listed_is_a_plain_error():
    def listing():
        yield from Path("gone").iterdir()

    with pytest.raises(FileNotFoundError):
        asyncio.run(Batch(Echo(Request()), Outputs(Folder(Path("out"))), Path("scratch"), Tally()).run(listing()))


def test_time_left_counts_unopened_files_and_the_rate_leaves_out_earlier_runs():
    now = 0
    write({"a.pdf": "aaaa", "b.pdf": "bb", "c.pdf": "cc", "skipped.pdf": "sss"})
    first, *_, skipped = inputs = [Input(name, PurePosixPath(name)) for name in listing(".")]
    tally = Tally(clock=lambda: now, is_listed=True, skipped=1)
    tally.add(inputs)
    tally.close(skipped)
    tally.report(first, 40, 100)
    now = 10
    tally.report(first, 60, 100)
    assert progress_line(tally) == "1/4 files, 20 pages, 2.0 pages/s, 1 min 10 s left"


def test_large_files_start_first_but_take_no_folder_from_a_file_listed_earlier(monkeypatch):
    monkeypatch.setattr(Echo, "at_once", 1)
    write({"in/a.pdf": "a", "in/b.pdf": "b", "in/b.png": "b" * 5, "in/c.pdf": "c" * 9})
    assert parse("in").parser.seen == ["c" * 9, "b", "b" * 5, "a"]
    assert markdown()["b/b.md"] == "b"


@pytest.mark.slow
def test_5000_files_are_each_parsed_once_across_an_interruption():
    files = {
        f"in/{number % 20}/{number // 40}.{'pdf' if number % 40 < 20 else 'png'}": str(number) for number in range(5000)
    }
    write(files | {"in/4/broken.pdf": "unreachable"})
    with pytest.raises(Unavailable):
        parse("in")
    finished = {path.with_name(f"{path.parent.name}.md").read_text() for path in Path("out").rglob(".pagemill-receipt")}
    Path("in/4/broken.pdf").unlink()

    assert 1000 < len(finished) < 4900
    assert sorted(parse("in").parser.seen) == sorted(set(files.values()) - finished)
    assert sorted(markdown().values()) == sorted(files.values())
