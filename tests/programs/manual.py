"""Runs the examples of a page of the manual, and compares what they print with what it shows."""

import os
import re
import shlex
import subprocess
import sys

from harness import BIN, PATIENCE, ROOT, Terminal

# A block, with any excuse above it, and any block of its output below it.
BLOCK = re.compile(
    r"(?P<excuse><!-- not run: .+ -->\n)?^```(?P<language>\w*)\n(?P<text>[\s\S]*?)^```$"
    r"(?:\n\n```output\n(?P<output>[\s\S]*?)^```$)?",
    re.MULTILINE,
)
# A C++ block is the body of main(), and has `db` unless it opens a database itself.
PROGRAM = """
#include <colonnade/database.h>
#include <iostream>
{includes}
using namespace colonnade;
template <class Anything> void Use(const Anything&) {{}}
int main() {{ {opening} {body} }}
"""
END_OF_BLOCK = "\f"


def is_shown(printed, shown):
    """Return whether it is the text of an `output` block, where "..." stands for any text."""
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL)


class Examples:
    """Runs blocks in one directory. Each language has a method, which returns what was printed."""

    def __init__(self, directory, programs=BIN, interpreter=sys.executable, environment=os.environ):
        self.directory = directory
        self.program = programs / "colonnade"
        self.interpreter = interpreter
        path = os.pathsep.join([str(programs), environment["PATH"]])
        self.environment = {**environment, "PATH": path, "COLUMNS": "100", "TZ": "UTC"}

    def check(self, page):
        """With COLONNADE_TEST_REWRITE=1, a wrong output is replaced in the page instead."""
        text = page.read_text()
        wrong = [
            (block, printed)
            for block, output in self.run(text)
            for printed in [re.sub(r" +$", "", output, flags=re.MULTILINE)]
            if block["output"] is not None and not is_shown(printed, block["output"])
        ]
        for block, printed in sorted(wrong, key=lambda it: -it[0].start()):
            assert os.environ.get("COLONNADE_TEST_REWRITE"), f"{block[0]}\nprints\n{printed}"
            text = text[: block.start("output")] + printed + text[block.end("output") :]
            page.write_text(text)

    def run(self, page):
        """Yield each block with its output. Those of Python share variables, and so run last."""
        blocks = [it for it in BLOCK.finditer(page) if not it["excuse"]]
        for block in blocks:
            if block["language"] not in ("python", "text", "xml"):
                yield block, getattr(self, block["language"])(block["text"])
        scripts = [block for block in blocks if block["language"] == "python"]
        script = f"print(end={END_OF_BLOCK!r})\n".join(block["text"] for block in scripts)
        if scripts:
            printed = self.output(self.interpreter, "-c", script)
            yield from zip(scripts, printed.split(END_OF_BLOCK), strict=True)

    def output(self, *command, stdin="", errors=subprocess.PIPE):
        done = subprocess.run(
            command,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            timeout=PATIENCE * 5,
            cwd=self.directory,
            env=self.environment,
        )
        assert done.returncode == 0, (command, done.stdout, done.stderr)
        return done.stdout

    def sh(self, text):
        return self.output("sh", "-ec", text, errors=subprocess.STDOUT)

    def sql(self, text):
        return self.output(self.program, "shell", "--data", "data", "--format", "table", "-e", text)

    def console(self, text):
        command, *lines = text.splitlines()
        with Terminal([self.program, *shlex.split(command)[2:]], self.directory) as terminal:
            for line in lines:
                if line.startswith("colonnade> "):
                    terminal.send(line.partition(" ")[2].encode() + b"\n")
                else:
                    terminal.expect(line.encode())
            assert terminal.process.wait() == 0
        return ""

    def cpp(self, text):
        includes = re.findall(r"^#include.*", text, re.MULTILINE)
        opening = "" if "Database::Open" in text else 'auto db = Database::Open("data");'
        body = re.sub(r"^#include.*", "", text, flags=re.MULTILINE)
        source = PROGRAM.format(includes="\n".join(includes), opening=opening, body=body)
        library = BIN.parent / "lib"
        flags = ["-std=c++20", f"-I{ROOT}/include", f"-L{library}", f"-Wl,-rpath,{library}"]
        self.output("c++", *flags, "-xc++", "-", "-lcolonnade", stdin=source)
        return self.output("./a.out")
