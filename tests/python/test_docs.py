import re

import pytest
from support import ROOT

PAGES = [
    page
    for page in sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])
    # That page needs Dask's cluster, which test_clusters.py has.
    if "```python" in page.read_text() and page.name != "large-corpus.md"
]


def test_pages_in_subfolders_are_among_them():
    assert {"README.md", "python.md", "cache-guard.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, shared):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    # The crawler's page has only settings and a spider, with which test_recrawling.py crawls.
    assert blocks and (page.name == "crawler.md" or all("assert " in block for block in blocks))
    exec("\n".join(blocks).replace("6379", str(shared.port)), {})
