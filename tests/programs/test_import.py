"""`colonnade import`."""

import gzip
import json
import os
import random
import subprocess

import pytest
from harness import COLONNADE, run

CLEAN = 'id,first name,größe\n00123,"Lovelace, Ada",1e3\n7,NA,\n8,5" pipe,"say ""hi"""\n'
ROWS = [
    {"row": "00123", "id": "00123", "first_name": "Lovelace, Ada", "größe": "1e3"},
    {"row": "7", "id": "7", "first_name": "NA"},
    {"row": "8", "id": "8", "first_name": '5" pipe', "größe": 'say "hi"'},
]
BODY = CLEAN.partition("\n")[2]
SEMICOLONS = CLEAN.replace(",", ";").replace("Lovelace;", "Lovelace,")


@pytest.fixture
def importer(tmp_path):
    class Importer:
        location = ["--data", tmp_path / "data", "--memory", "64M"]

        def run(self, content, *flags):
            (tmp_path / "file").write_bytes(
                content.encode() if isinstance(content, str) else content
            )
            return run(
                COLONNADE, "import", tmp_path / "file", "--table", "t", *self.location, *flags
            )

        def hql(self, statement):
            return run(COLONNADE, "shell", *self.location, "--format", "jsonl", "-e", statement)

        def rows(self, content, *flags):
            done = self.run(content, *flags)
            assert done.returncode == 0, done.stderr
            return [json.loads(line) for line in self.hql("SELECT * FROM t").stdout.splitlines()]

    return Importer()


SAVED = {
    "clean": CLEAN,
    "gzipped": gzip.compress(CLEAN.encode()),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR, and none at the end": CLEAN.replace("\n", "\r")[:-1],
    "titles": "People of note,,\n,,\n# Saved: today\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n7", "\n\n  \n,,\n7") + ",,\n\n",
    "header spelling": ' ID ,"First\u00a0Name ", GRÖßE\n' + BODY,
    "padding": SEMICOLONS.replace(";", " ; "),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "json lines": '\ufeff{"id": "00123", "First Name": "Lovelace, Ada", "größe": 1e3}\r\n\r\n'
    '{"größe": null, "id": 7, "first name": "NA"}\n'
    '{"id": 8, "first_name": "5\\" pipe", "größe": "say \\"hi\\""}',
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_same_cells(importer, form):
    assert importer.rows(SAVED[form]) == ROWS


@pytest.mark.parametrize(
    "content, line, flags, last_row",
    [
        ("k,v\na,1\n\nb,2\nb,3\n", 5, ["--duplicates", "first"], {"k": "b", "v": "2"}),
        ("k,v\nb,2\nb,3\n", 3, ["--duplicates", "last"], {"k": "b", "v": "3"}),
        ("k,v\nb,2\nb,3\n", 3, ["--key", "K", "--key", "v"], {"row": "b 3"}),
        ("k,v\nb,2\n,3\n", 3, ["--number-rows"], {"row": "000000000002", "v": "3"}),
        ("k;v,w\na;1,5\n", 1, ["--delimiter", ";"], {"v,w": "1,5"}),
        ("Saved,today\nk,v,w\na,1,2\n", 2, ["--header-line", "2"], {"w": "2"}),
        ("2020,2021\n5,6\n", 1, ["--header-line", "1"], {"2021": "6"}),
        ("1,oslo\n2,lima\n", 1, ["--columns", "id,city"], {"row": "2", "city": "lima"}),
        ("oslo,1.5\nlima,2\n", 1, ["--columns", "city,n"], {"row": "oslo", "n": "1.5"}),
        ("ada,oslo\nbo,oslo\n", 1, ["--columns", "id,city"], {"row": "bo"}),
        ("a@example.com\nb@example.com\n", 1, ["--columns", "id"], {"row": "b@example.com"}),
        ("name\nLee; Cy\nBo; Di\n", 2, ["--header-line", "1"], {"name": "Lee; Cy"}),
        ("Staff\nname,city\nAda,Oslo\n", 2, ["--header-line", "2"], {"city": "Oslo"}),
        ('k,v\na,"say \\"hi\\" twice"\n', 2, ["--escape", "\\"], {"v": 'say "hi" twice'}),
        ("k,v\na,Lee\\, Bo\n", 2, ["--escape", "\\"], {"v": "Lee, Bo"}),
        ("row,column,value\na,f,1\n", None, ["--key", "row"], {"column": "f"}),
        ("k,v,w\na,1,2\nb,3\n", 3, ["--short-rows"], {"v": "3"}),
        ('k,v\na,"so" he said\n', 2, ["--no-quotes"], {"v": '"so" he said'}),
        ('k,v\na,"open\nb,2\n', 2, ["--no-quotes"], {"v": "2"}),
        ("k,v\na,Zürich\n".encode("cp1252"), 2, ["--encoding", "cp1252"], {"v": "Zürich"}),
        ("k\tv\na\tZürich\n".encode("utf-16"), 1, ["--encoding", "utf-16"], {"v": "Zürich"}),
    ],
)
def test_a_doubt_names_its_line_and_the_flag_that_settles_it(
    importer, content, line, flags, last_row
):
    done = importer.run(content)
    assert done.returncode == 2 and flags[0] in done.stderr
    assert line is None or f"line {line}:" in done.stderr
    assert importer.hql("SHOW TABLES").stdout == ""
    assert importer.rows(content, *flags)[-1].items() >= last_row.items()


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "no header"),
        ("k,Name,name\n", 'both "name"'),
        ("k,v\na,1\nk,v\n", "line 3: it repeats the header"),
        ('{"k": 1}\n{"k": 2,\n', "line 2: bad JSON"),
        ('{"k": 1}\0{"k": 2}\n', "line 1: bad JSON"),
        ("k," + "n" * (2 << 20) + "\na,1\n", "the limit is 4096"),
        ('# Saved today\n{"k": 1}\n', "line 1: bad JSON"),
        ('[\n{"k": 1}\n]', "each line must be a whole object"),
        (gzip.compress(CLEAN.encode())[:-12], "unexpected end of file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_says_why_and_writes_nothing(importer, content, cause):
    assert cause in importer.run(content).stderr
    assert importer.hql("SHOW TABLES").stdout == ""


# What other programs write: the text, the flags, and the values of the column "name".
WRITTEN = {
    "a list": ("name\nAda\nBo\nLee; Cy\n", [], ["Ada", "Bo", "Lee; Cy"]),
    "a list with two delimiters": ("name\nA|b\nC\nD\nE, f\n", [], ["A|b", "C", "D", "E, f"]),
    "pandas, one column": (",name\n0,Ada\n1,Lee; Cy\n", [], ["Ada", "Lee; Cy"]),
    "pandas, no index": ('name\nAda\n""\n"Lee, Cy"\n', [], ["Ada", "Lee, Cy"]),
    "R": ('"","name"\n"1","Ada"\n"2",NA\n', [], ["Ada", "NA"]),
    "Excel, an empty column": ("name;\r\nAda;\r\nBo;\r\n", [], ["Ada", "Bo"]),
    "Excel, a title": ("Our staff,,\nname,city,land\nAda,Oslo,no\n", [], ["Ada"]),
    "years as names": ("name,2020,2021\nAda,5,6\n", [], ["Ada"]),
    "sqlite3": ('id,name\r\n1,""\r\n2,\r\n3,Ada\r\n', [], ["", None, "Ada"]),
    "all quoted": ('"id","name"\n"1",""\n', [], [None]),
    "sqlite3, a list": ("1|Ada\n2|Lee, Cy\n", ["--columns", "id,name"], ["Ada", "Lee, Cy"]),
    "cqlsh, one column": ("Ada\r\nLee; Cy\r\n", ["--columns", "name"], ["Ada", "Lee; Cy"]),
    "another header": ("a,b\n1,Ada\n", ["--columns", "id,name", "--header-line", "1"], ["Ada"]),
    "dsbulk": (
        'id,name\n1,"5\\" \\\\"\n2,C:\\temp\n',
        ["--escape", "\\"],
        ['5" \\', "C:\\temp"],
    ),
    "MySQL": (
        "1\ta\\\nb\\\tc\\\\\n2\t\\N\n3\t\\\\N\n4\tx\\0\\ny\n",
        ["--escape", "\\", "--columns", "id,name"],
        ["a\nb\tc\\", None, "\\N", "x\0\ny"],
    ),
    "apostrophes": ("id,name\n1,'=a\n2,\"'tis\"\n", [], ["'=a", "'tis"]),
    "a guard that stays": ('name\n"\'=a"\n', ["--raw"], ["'=a"]),
    "JSON in a field": ('id,name\n1,"[\n{""a"": 1}]"\n', [], ['[\n{"a": 1}]']),
}


@pytest.mark.parametrize("program", WRITTEN)
def test_every_record_that_other_programs_write_arrives(importer, program):
    content, flags, names = WRITTEN[program]
    assert [row.get("name") for row in importer.rows(content, *flags)] == names


def test_a_header_is_not_stored_as_a_record(importer):
    assert "line 1: it repeats --columns" in importer.run("K,v\na,1\n", "--columns", "k,v").stderr


def test_numbered_rows_go_on_after_those_of_the_table(importer):
    importer.rows("v\n1\n2\n3\n", "--number-rows")
    importer.hql("INSERT INTO t VALUES ('5 other', 'v', 'x')")
    rows = importer.rows("v\n8\n9\n", "--number-rows")
    assert [row["v"] for row in rows] == ["1", "2", "3", "8", "9", "x"]
    assert rows[4]["row"] == "000000000005"


def test_a_counter_takes_decimal_numbers_that_fit(importer):
    importer.hql("CREATE TABLE t (n COUNTER)")
    for value in ("9" * 20, "0x10", '""'):
        done = importer.run(f"id,n\na,{value}\n")
        assert done.returncode == 2 and "line 2: the counter" in done.stderr
    assert importer.rows("id,n\na,010\n") == [{"row": "a", "n": 10}]


def test_nothing_above_a_named_header_matters(importer):
    assert importer.rows('"Best" of, all\n' + CLEAN, "--header-line", "2") == ROWS


def test_values_stay_as_they_are_typed(importer):
    content = '{"k": -0, "v": [0.10, {"a": null, "b": "é\\n"}, []], '
    content += '"w": 12345678901234567890123, "x": ""}'
    assert importer.rows(content) == [
        {
            "row": "-0",
            "k": "-0",
            "v": '[0.10,{"a":null,"b":"é\\n"},[]]',
            "w": "12345678901234567890123",
            "x": "",
        }
    ]
    last = importer.rows('k,v,w\nz, a ," b\r\n"\n', "--keep-spaces")[-1]
    assert (last["v"], last["w"]) == (" a ", " b\r\n")


def test_a_table_that_is_there_keeps_its_families(importer):
    importer.hql("CREATE TABLE t (Name, tags, n COUNTER)")
    for _ in range(2):
        assert importer.rows("id,NAME,tags:Red,n\na,Ada,1,5\n") == [
            {"row": "a", "Name": "Ada", "tags:Red": "1", "n": 5}
        ]
    assert "line 3" in importer.run("id,n\nb,1\nc,many\n").stderr
    assert "--family" in importer.run("id,other\nb,1\n").stderr
    assert importer.rows("row,other\nb,1\n", "--family", "tags")[1:] == [
        {"row": "b", "tags:other": "1"}
    ]


def test_what_the_shell_prints_goes_back_in_through_a_server(importer, server):
    importer.rows(CLEAN)
    printed = run(
        COLONNADE, "shell", *importer.location, "--format", "csv", "-e", "SELECT * FROM t"
    )
    importer.location = ["--connect", server.address]
    assert importer.rows(printed.stdout) == ROWS


PIECES = [
    *(bytes([byte]) for byte in b",;|\t\r\n\"' \\\0=+-@#:{\v"),
    *(text.encode() for text in ("row", "NULL", "\\N", "5", "Ab", "é", "\ufeff", '\n{"a":1}\n')),
]
FAMILIES = [b"Name", b"name", b"row", b"a-b"]


def awkward_cells(seed, pieces):
    """Return the sorted lines of a dump whose keys and values are made of the pieces."""
    generator = random.Random(f"{os.environ.get('COLONNADE_TEST_SEED', '1')} {seed}")

    def text(least):
        raw = b"".join(generator.choices(pieces, k=generator.randint(least, 4)))
        for byte, escape in ((b"\\", b"\\\\"), (b"\n", b"\\n"), (b"\t", b"\\t"), (b"\0", b"\\0")):
            raw = raw.replace(byte, escape)
        return raw

    columns = FAMILIES + [generator.choice(FAMILIES) + b":" + text(1) for _ in range(8)]
    cells = {(text(1), generator.choice(columns)): text(0) for _ in range(300)}
    cells |= {(b"-key", b"name"): b"+47 555 0100", (b"-key", b"Name"): b"@ada"}
    cells |= {(b" ", b"name"): b" "}
    return sorted(b"\t".join((*key, value)) for key, value in cells.items())


@pytest.mark.parametrize(
    "export_flags, import_flags, pieces",
    [
        (["--format", "csv"], [], PIECES),
        (["--format", "csv", "--raw"], ["--raw"], PIECES),
        (["--format", "csv"], ["--encoding", "binary"], [*PIECES, b"\xff", b"\xc3"]),
        (["--format", "jsonl"], [], PIECES),
    ],
    ids=["csv", "raw csv", "binary csv", "jsonl"],
)
def test_what_the_shell_exports_is_imported_unchanged(
    importer, tmp_path, export_flags, import_flags, pieces
):
    def shell(*flags):
        command = [COLONNADE, "shell", *importer.location, *flags]
        return subprocess.run(command, capture_output=True, check=True, cwd=tmp_path).stdout

    cells = awkward_cells(export_flags + import_flags, pieces)
    (tmp_path / "cells").write_bytes(b"\n".join([b"#row\tcolumn\tvalue", *cells, b""]))
    load = "CREATE TABLE s (Name, name, 'row', 'a-b'); LOAD DATA INFILE 'cells' INTO TABLE s"
    done = importer.run(shell(*export_flags, "-e", f"{load}; SELECT * FROM s"), *import_flags)
    assert done.returncode == 0, done.stderr
    dump = shell("-e", "DUMP TABLE t NO_TIMESTAMPS").removeprefix(b"#row\tcolumn\tvalue\n")
    assert sorted(dump.split(b"\n")[:-1]) == cells


@pytest.mark.parametrize("delimiter", ",;\t|:~ ")
def test_every_delimiter_keeps_awkward_values(importer, delimiter):
    generator = random.Random(f"{os.environ.get('COLONNADE_TEST_SEED', '1')} {delimiter}")
    values = [b"".join(generator.choices(PIECES, k=4)).decode() for _ in range(150)]
    lines = [
        f'{n:03}{delimiter}"{text.replace(chr(34), 2 * chr(34))}"' for n, text in enumerate(values)
    ]
    flags = [] if delimiter in ",;\t|" else ["--delimiter", delimiter]
    rows = importer.rows("\n".join([f"id{delimiter}v", *lines]), "--raw", *flags)
    assert [row["v"] for row in rows] == values


def test_a_row_that_looks_like_the_header_is_imported(importer):
    importer.hql("CREATE TABLE s (f); INSERT INTO s VALUES ('row', 'f', 'f')")
    csv = run(COLONNADE, "shell", *importer.location, "--format", "csv", "-e", "SELECT * FROM s")
    assert importer.rows(csv.stdout) == [{"row": "row", "f": "f"}]
