import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import fpsgl
from tests.app.xvfb import PATIENCE, display, headless_env  # noqa: F401

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if python_blocks(page)], ids=lambda page: page.name)
def test_the_code_on_a_page_runs_from_top_to_bottom(page, tmp_path, request):
    shutil.copy(str(files("fpsgl.assets") / "playground.glb"), tmp_path / "castle.glb")
    script = tmp_path / "page.py"
    script.write_text("\n".join(python_blocks(page)), encoding="utf-8")
    if "<!-- window -->" in page.read_text(encoding="utf-8"):
        done = request.getfixturevalue("display").run_briefly(script, tmp_path)
    else:
        command = [sys.executable, script]
        done = subprocess.run(
            command, cwd=tmp_path, env=headless_env(), capture_output=True, text=True, timeout=PATIENCE
        )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page_and_the_api_page_every_name():
    readme, api = ((ROOT / name).read_text(encoding="utf-8") for name in ("README.md", "docs/api.md"))
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
    assert [name for name in fpsgl.__all__ if not re.search(rf"`{name}\b", api) or not hasattr(fpsgl, name)] == []
