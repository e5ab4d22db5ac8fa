"""The page in Chromium."""

import pytest

from tests.browser import LAPTOP, PHONE, broken_images, open_page, scrolls_sideways
from tests.report.states import NASTY, pages, rendered

pytestmark = pytest.mark.browser


@pytest.fixture
def index(tmp_path):
    """Alone in its folder, as a reviewer would receive it."""
    models = [rendered(state) for state in ("showcase", "different", "nasty")]
    (tmp_path / "index.html").write_bytes(pages(models)["index.html"])
    return tmp_path / "index.html"


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE])
def test_the_page_stands_alone_and_fits_the_screen(index, viewport):
    with open_page(index, viewport) as page:
        assert page.locator(".answer").first.bounding_box()["y"] < 200
        assert page.locator("img").count() > 30
        assert not broken_images(page)
        assert not scrolls_sideways(page)
        assert page.locator("h1").last.text_content() == NASTY


def test_every_link_leads_to_a_heading(index):
    with open_page(index) as page:
        for link in page.locator("a").all():
            link.dispatch_event("click")
            assert page.locator("h1:target, h2:target").count() == 1


def test_print_shows_what_is_folded(index):
    with open_page(index) as page:
        folded = page.locator("details:not([open]) table").first
        assert not folded.evaluate("table => table.checkVisibility()")
        page.emulate_media(media="print")
        assert folded.evaluate("table => table.checkVisibility()")
