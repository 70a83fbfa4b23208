"""Each way of installing gives something that creates a table, loads it and queries it.

`./dev test packages` builds the packages first.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT
from manual import Examples

PACKAGES = ROOT / "build/packages"
# Nothing of the checkout may be found through the environment.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
SCRIPT = """
import colonnade, importlib.metadata, importlib.resources
assert (importlib.resources.files("colonnade") / "_native.pyi").is_file()
(dialect,) = importlib.metadata.entry_points(group="sqlalchemy.dialects", name="colonnade")
assert dialect.value == "colonnade.sqlalchemy:Dialect"
assert (importlib.resources.files("colonnade") / "sqlalchemy/_dialect.py").is_file()
with colonnade.open("data") as db:
    db.create_table("more", {"f": {}}).put("r", {"f": "v"})
    print(next(db.execute("SELECT name FROM t WHERE id = 7")), db.table("more").row("r"))
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def output(*command, **variables):
    done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT | variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_program(directory):
    with open("people.csv", "w") as file:
        file.write("id,name\n7,Ada\n8,Bo\n")
    output(directory / "colonnade", "import", "people.csv", "--table", "t", "--data", "data")
    query = ["--data", "data", "-e", "SELECT id, name FROM t WHERE id > 7"]
    assert output(directory / "colonnade", "shell", *query) == "8\tBo\n"
    return query


def check_tutorial(programs, python=None):
    """Run the tutorial. Without `python`, its last steps use the package of the build."""
    directory = Path("tutorial").resolve()
    directory.mkdir()
    others = (python, ENVIRONMENT) if python else ()
    Examples(directory, programs, *others).check(ROOT / "docs/tutorial.md")


def check_prefix(prefix):
    check_tutorial(prefix / "bin")
    query = check_program(prefix / "bin")
    assert output(prefix / "bin/ht", "shell", *query) == "8\tBo\n"
    assert str(ROOT) not in output("ldd", prefix / "bin/colonnade")
    output("thrift", "-r", "--gen", "py", prefix / "share/colonnade/idl/Colonnade.thrift")
    complete = f""". {prefix}/share/bash-completion/completions/colonnade
    for line in "ba" "import --du" "objects ex"; do
      COMP_WORDS=(colonnade $line); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
      _colonnade {prefix}/bin/colonnade; echo "${{COMPREPLY[@]}}"
    done"""
    assert output("bash", "-c", complete) == "backup\n--duplicates\nexport\n"


def test_an_installed_tree_and_a_cmake_project(tmp_path):
    output("cmake", "--install", ROOT / "build/release", "--prefix", tmp_path / "prefix")
    check_prefix(tmp_path / "prefix")
    shutil.copy(ROOT / "examples/cpp/quick_start.cc", tmp_path)
    headers = sorted((tmp_path / "prefix/include").rglob("*.h"))
    (tmp_path / "headers.cc").write_text("".join(f'#include "{path}"\n' for path in headers))
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.16)
        project(mine CXX)
        find_package(colonnade 0.2 REQUIRED)
        add_executable(mine quick_start.cc headers.cc)
        target_link_libraries(mine PRIVATE colonnade::colonnade)""")
    output("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix")
    output("cmake", "--build", "build")
    assert output("build/mine", "new").startswith("/home title Hello\n")


def test_the_debian_package(tmp_path):
    (package,) = PACKAGES.glob("*.deb")
    assert "librocksdb" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    check_prefix(tmp_path / "root/usr")
    assert (
        "User=colonnade" in (tmp_path / "root/usr/lib/systemd/system/colonnade.service").read_text()
    )


def check_python(tmp_path, *arguments, **variables):
    output(sys.executable, "-m", "venv", "venv")
    output("venv/bin/pip", "install", *arguments, **variables)
    check_program(tmp_path / "venv/bin")
    check_tutorial(tmp_path / "venv/bin", tmp_path / "venv/bin/python")
    assert output("venv/bin/python", "-c", SCRIPT) == "{'name': 'Ada'} {b'f': b'v'}\n"


def test_the_wheel_carries_its_libraries(tmp_path):
    check_python(tmp_path, "--no-index", *PACKAGES.glob("*.whl"))
    on_every_system = {"c", "gcc_s", "m", "pthread", "resolv", "stdc++", "z"}
    for name in ("colonnade/colonnade", "colonnade/_native*.so"):
        (binary,) = tmp_path.glob(f"venv/lib/*/site-packages/{name}")
        paths = dict(re.findall(r"lib(\S+)\.so\S* => (\S+)", output("ldd", binary)))
        outside = {library for library, path in paths.items() if str(tmp_path) not in path}
        assert "c" in outside
        assert outside <= on_every_system


def test_pip_builds_it_from_the_last_commit(tmp_path):
    # With the compiler's name and the flags of the release build, ccache has every file already.
    check_python(tmp_path, f"git+file://{ROOT}", CXX="c++", CMAKE_ARGS="-DCOLONNADE_WERROR=ON")
