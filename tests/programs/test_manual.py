"""The examples of the README and the manual work, and what they refer to is there."""

import os
import re
import shlex
import sys

import pytest
from harness import BIN, COLONNADE, ROOT, Terminal, run

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: .+ -->\n)?^```(\w*)\n([\s\S]*?)^```$", re.MULTILINE)
# A C++ block is the body of main(), and has `db` unless it opens a database itself.
PROGRAM = """
#include <colonnade/database.h>
#include <iostream>
{includes}
using namespace colonnade;
template <class Anything> void Use(const Anything&) {{}}
int main() {{ {opening} {body} }}
"""


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr


class Examples:
    """Runs the blocks of one page. Each method is a language."""

    def __init__(self, directory):
        self.directory = directory
        self.script = ""

    def sh(self, text):
        path = os.pathsep.join([str(BIN), os.environ["PATH"]])
        succeed("sh", "-ec", text, cwd=self.directory, env=os.environ | {"PATH": path})

    def sql(self, text):
        succeed(COLONNADE, "shell", "--data", "data", "-e", text, cwd=self.directory)

    def console(self, text):
        command, *lines = text.splitlines()
        with Terminal([COLONNADE, *shlex.split(command)[2:]], self.directory) as terminal:
            for line in lines:
                if line.startswith("colonnade> "):
                    terminal.send(line.partition(" ")[2].encode() + b"\n")
                else:
                    terminal.expect(line.encode())
            assert terminal.process.wait() == 0

    def cpp(self, text):
        includes = re.findall(r"^#include.*", text, re.MULTILINE)
        opening = "" if "Database::Open" in text else 'auto db = Database::Open("data");'
        body = re.sub(r"^#include.*", "", text, flags=re.MULTILINE)
        source = PROGRAM.format(includes="\n".join(includes), opening=opening, body=body)
        library = BIN.parent / "lib"
        flags = ["-std=c++20", f"-I{ROOT}/include", f"-L{library}", f"-Wl,-rpath,{library}"]
        succeed("c++", *flags, "-xc++", "-", "-lcolonnade", stdin=source, cwd=self.directory)
        succeed("./a.out", cwd=self.directory)

    def python(self, text):
        self.script += text  # They share their variables, so they are run as one, last.


@pytest.mark.skipif(bool(os.environ.get("COLONNADE_SANITIZE")), reason="they have no sanitizer")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples(page, tmp_path):
    examples = Examples(tmp_path)
    for excuse, language, text in BLOCK.findall(page.read_text()):
        if not excuse and language not in ("text", "xml"):
            getattr(examples, language)(text)
    succeed(sys.executable, "-c", examples.script, cwd=tmp_path)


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
