"""The examples of the README and the manual work, and what they refer to is there."""

import os
import re

import pytest
from harness import ROOT
from manual import BLOCK, Examples

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.skipif(bool(os.environ.get("COLONNADE_SANITIZE")), reason="they have no sanitizer")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples(page, tmp_path):
    Examples(tmp_path).check(page)


@pytest.mark.parametrize(
    "language, code", [("sh", "echo 1"), ("sql", "SELECT 1"), ("python", "print(1)")]
)
def test_an_example_fails_if_its_page_shows_other_output(tmp_path, monkeypatch, language, code):
    monkeypatch.delenv("COLONNADE_TEST_REWRITE", raising=False)
    page = tmp_path / "page.md"
    page.write_text(f"```{language}\n{code}\n```\n\n```output\n...2\n```\n")
    with pytest.raises(AssertionError, match="prints"):
        Examples(tmp_path).check(page)


def test_links_lead_somewhere_and_the_index_has_every_page():
    for page in PAGES:
        prose = BLOCK.sub("", page.read_text())
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [
                re.sub(r"[^\w-]", "", it.lower().replace(" ", "-")) for it in headings
            ]
    index = (ROOT / "docs/README.md").read_text()
    assert [page.name for page in PAGES[2:] if f"({page.name})" not in index] == ["README.md"]


def test_the_guarantees_name_tests_that_exist():
    sources = [path for kind in ("*.cc", "*.py", "*.test") for path in (ROOT / "tests").rglob(kind)]
    known = "".join(path.read_text() + str(path) for path in sources)
    named = re.findall(r"`(\w[\w/.]+)`", (ROOT / "docs/guarantees.md").read_text())
    assert len(named) > 30 and [name for name in named if name not in known] == []
