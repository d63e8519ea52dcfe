import pymupdf

from bench.gpu.workload import Workload
from tests.support import pdfs


def test_no_two_laps_look_alike_even_if_a_page_paints_its_own_paper(tmp_path):
    with pdfs.new_pdf(tmp_path / "a.pdf") as document:
        page = document.new_page()
        page.draw_rect(page.rect, color=None, fill=(1, 1, 1))
        pdfs.write(page, pdfs.PROSE)
    workload = Workload(["a.pdf"], [[]], 0.0)
    laps = [pymupdf.open(stream=workload.copies(tmp_path, lap)[0])[0].get_pixmap(dpi=20) for lap in range(120)]
    assert len({pixels.pixel(50, 100) for pixels in laps}) == len(laps)
