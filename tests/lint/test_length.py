"""The manual stays short enough to read."""

import pytest
from support import ROOT

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])


def test_the_manual_has_at_most_32000_words():
    assert sum(len(page.read_text().split()) for page in PAGES) <= 32_000


def test_the_page_on_performance_has_at_most_200_lines():
    assert len((ROOT / "docs/performance.md").read_text().splitlines()) <= 200


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_row_of_a_table_passes_200_characters(page):
    rows = [line for line in page.read_text().splitlines() if line.lstrip().startswith("|")]
    assert [row for row in rows if len(row) > 200] == []
