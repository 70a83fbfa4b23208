"""The examples do what they say."""

import os
import sys
from pathlib import Path

import pytest
from harness import BIN, COLONNADE, IDL, PYTHON_PATH, ROOT, run

BIRDS = "swift seen 1\nwren name Troglodytes\nwren seen 2\n20000000 bytes\nerror 22\n"


def output(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_python_client(server):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(PYTHON_PATH)}
    script = ROOT / "examples/python/client.py"
    assert output(sys.executable, script, "127.0.0.1", str(server.port), env=environment) == BIRDS


def test_java_client(server, tmp_path):
    thrift = "/usr/bin/thrift"  # It suits the system's jars, which one of conda's may not.
    output(thrift, "-r", "--gen", "java:generated_annotations=suppress", "-out", tmp_path, IDL)
    jars = [
        Path("/usr/share/java") / f"{name}.jar" for name in ("thrift", "slf4j-api", "slf4j-nop")
    ]
    classes = os.pathsep.join(map(str, [tmp_path, *jars]))
    output(
        "javac", "-Xlint:all", "-Werror", "-d", tmp_path, *(ROOT / "clients/java").rglob("*.java")
    )
    output("javac", "-cp", classes, "-d", tmp_path, ROOT / "examples/java/Client.java")
    assert output("java", "-cp", classes, "Client", "127.0.0.1", str(server.port)) == BIRDS


@pytest.mark.parametrize(
    "name, expected",
    [
        ("quick_start", "/home title Hello\n/home views 1\nit was Welcome\n"),
        ("batch_iterator", "1444\n213444\n289444\n"),
        ("row_cursor", "page 1: 99999 99998 99997\npage 2: 99996 99995 99994\n"),
    ],
)
def test_cpp_examples(name, expected, server, tmp_path):
    for location in (tmp_path / "data", f"thrift://{server.address}"):
        assert output(BIN / f"{name}_example", location) == expected


def test_demo():
    shown = output(ROOT / "examples/demo/demo.sh", COLONNADE)
    assert "st-03 |      5\n" in shown and "Lyde  |        2 |" in shown
