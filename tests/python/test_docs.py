import re

import pytest
from support import ROOT


@pytest.mark.parametrize("page", ["python.md", "cache-guard.md", "removing.md", "window.md"])
def test_the_code_on_a_page_runs(page):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert "assert " in code
    exec(code, {})
