import re

import pytest
from support import ROOT


@pytest.mark.parametrize(
    "page", ["python.md", "cache-guard.md", "removing.md", "window.md", "data-frames.md"]
)
def test_the_code_on_a_page_runs(page, shared):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert blocks and all("assert " in block for block in blocks)
    exec("\n".join(blocks).replace("6379", str(shared.port)), {})
