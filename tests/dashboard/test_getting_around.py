import httpx
import pytest
from playwright.sync_api import expect

from tests.support.marked import marked_pdf, sentence

pytestmark = pytest.mark.slow


def names(tab):
    return tab.locator(".documents .lead a")


def tab_to(tab, target):
    expect(target).to_be_visible()
    for _ in range(30):
        tab.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"The keyboard does not reach {target}")


def test_a_key_signs_in_once_and_sees_only_its_own(stranger, sign_in, cluster):
    hers, his = cluster.pdf(1), cluster.pdf(1)
    cluster.submit(hers, owner="alice")
    his_id = cluster.wait(cluster.submit(his, owner="bob")).id
    stranger.get_by_label("API key").fill("a wrong key")
    stranger.keyboard.press("Enter")
    expect(stranger.get_by_role("alert")).to_contain_text("not known here")

    tab = sign_in("alice")
    tab.reload()
    expect(names(tab)).to_have_text([hers.name])
    tab.goto(f"#/documents/{his_id}")
    expect(tab.get_by_text("Document not found")).to_be_visible()
    page = f"{cluster.url}/mill/dashboard/documents/{his_id}/pages/1"
    alice = {"Authorization": f"Bearer {tab.evaluate('Object.values(localStorage)[0]')}"}
    assert [httpx.get(page, headers=key, trust_env=False).status_code for key in ({}, alice)] == [401, 404]

    tab.get_by_role("button", name="Sign out").click()
    sign_in("ops").goto("#/documents")
    expect(names(tab)).to_have_text([his.name, hers.name])


def test_documents_are_searched_filtered_and_paged(tab, cluster, tmp_path):
    cluster.engine.set("hold")
    ids = [cluster.submit(marked_pdf(tmp_path / f"ream-{number:02}.pdf", 1), owner="alice") for number in range(27)]
    cluster.service.documents.cancel(ids[4])
    tab.goto("#/documents")
    expect(names(tab)).to_have_count(25)
    tab.get_by_role("button", name="Older").click()
    expect(names(tab)).to_have_text(["ream-01.pdf", "ream-00.pdf"])
    names(tab).first.click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("ream-01.pdf")
    tab.go_back()
    expect(names(tab)).to_have_count(2)

    tab.get_by_role("searchbox").press_sequentially("REAM-2")
    expect(names(tab)).to_have_count(7)
    tab.get_by_role("button", name="Cancelled").click()
    expect(tab.get_by_text("No document matches")).to_be_visible()
    tab.get_by_role("searchbox").clear()
    expect(names(tab)).to_have_text(["ream-04.pdf"])


def test_the_keyboard_reaches_a_document_its_pages_and_its_download(tab, cluster):
    path = cluster.pdf(2)
    cluster.wait(cluster.submit(path, owner="alice"))
    tab_to(tab, tab.get_by_role("link", name=path.name))
    tab.keyboard.press("Enter")
    expect(tab.get_by_text(sentence(1))).to_be_visible()
    tab.keyboard.press("ArrowRight")
    expect(tab.get_by_text(sentence(2))).to_be_visible()
    tab_to(tab, tab.get_by_text("Download"))
    tab.keyboard.press("Enter")
    tab.keyboard.press("Tab")
    with tab.expect_download() as started:
        tab.keyboard.press("Enter")
    assert started.value.suggested_filename == f"{path.stem}.md"
    tab_to(tab, tab.locator(".block"))
    expect(tab.locator(".box.active")).to_be_visible()


def test_every_view_fits_a_phone_and_follows_the_theme(tab, cluster, tmp_path):
    id = cluster.wait(cluster.submit(marked_pdf(tmp_path / f"{'long' * 40}.pdf", 2), owner="alice")).id
    tab.set_viewport_size({"width": 360, "height": 740})
    for view, last in (("", ".lead"), ("workers", ".worker"), ("documents", ".lead"), (f"documents/{id}", ".block")):
        tab.goto(f"#/{view}")
        expect(tab.locator(last).first).to_be_visible()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, view

    tab.goto("#/")
    expect(tab.get_by_role("region", name="GPU load").locator("b")).to_be_in_viewport()

    light = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    tab.emulate_media(color_scheme="dark")
    expect(tab.locator("body")).not_to_have_css("background-color", light)


@pytest.mark.parametrize("address", ["/mill", "/"])
def test_it_loads_without_the_last_slash_and_from_a_proxy_that_strips_the_prefix(tab, cluster, address):
    tab.goto(cluster.url + address)
    expect(tab.get_by_text("No documents yet")).to_be_visible()


def test_the_policy_allows_no_inline_script_and_no_markup_from_a_string(stranger):
    policy = stranger.reload().headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    attempt = "() => { try { document.body.innerHTML = '<b>'; } catch (error) { return error.message; } }"
    assert "TrustedHTML" in stranger.evaluate(attempt)
