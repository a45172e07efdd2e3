import re

import pytest
from support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("readme", ["README.md", "README.zh-CN.md"])
def test_a_readme_links_to_every_page(readme):
    linked = set(re.findall(r"\((docs/[\w/-]+\.md)", (ROOT / readme).read_text()))
    assert linked == {str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md")}
