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
    {"id": "00123", "first_name": "Lovelace, Ada", "größe": "1e3"},
    {"id": "7", "first_name": "NA", "größe": None},
    {"id": "8", "first_name": '5" pipe', "größe": 'say "hi"'},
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
        ("id,v\na,1\n\nb,2\nb,3\n", 5, ["--duplicates", "first"], {"id": "b", "v": 2}),
        ("id,v\nb,2\nb,3\n", 3, ["--duplicates", "last"], {"id": "b", "v": 3}),
        ("id,v\nb,3\nb,2\n", 3, ["--key", "ID", "--key", "v"], {"v": 3}),
        ("id,v\nb,2\n,3\n", 3, ["--number-rows"], {"id": None, "v": 3}),
        ("k;v,w\na;1,5\n", 1, ["--delimiter", ";"], {"v,w": 1.5}),
        ("Saved,today\nk,v,w\na,1,2\n", 2, ["--header-line", "2"], {"w": 2}),
        ("2020,2021\n5,6\n", 1, ["--header-line", "1"], {"2021": 6}),
        ("1,oslo\n2,lima\n", 1, ["--columns", "id,city"], {"id": 2, "city": "lima"}),
        ("oslo,1.5\nlima,2\n", 1, ["--columns", "city,n"], {"city": "oslo", "n": 1.5}),
        ("ada,oslo\nbo,oslo\n", 1, ["--columns", "id,city"], {"id": "bo"}),
        ("a@example.com\nb@example.com\n", 1, ["--columns", "id"], {"id": "b@example.com"}),
        ("name\nLee; Cy\nBo; Di\n", 2, ["--header-line", "1"], {"name": "Lee; Cy"}),
        ("Staff\nname,city\nAda,Oslo\n", 2, ["--header-line", "2"], {"city": "Oslo"}),
        ('k,v\na,"say \\"hi\\" twice"\n', 2, ["--escape", "\\"], {"v": 'say "hi" twice'}),
        ("k,v\na,Lee\\, Bo\n", 2, ["--escape", "\\"], {"v": "Lee, Bo"}),
        ("row,column,value\na,f,1\n", None, ["--key", "row"], {"column": "f"}),
        ("k,v,w\na,1,2\nb,3\n", 3, ["--short-rows"], {"v": 3}),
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
    importer.hql("CREATE TABLE t (v)")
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


def test_values_stay_as_they_are_typed_in_a_table_of_families(importer):
    importer.hql("CREATE TABLE t (k, v, w, x) MAX_VERSIONS 1")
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


# A column's values, the type that it gets, and what comes back as JSON.
INFERRED = [
    ("1 -20 NA \\N 9223372036854775807", "INTEGER", [1, -20, None, None, 2**63 - 1]),
    ("1 1.5E+01 +2 .5 NaN", "DOUBLE", [1, 15, 2, 0.5, None]),
    ("0.30000000000000004 1e300", "DOUBLE", [0.1 + 0.2, 1e300]),
    ("1234567890.1234567 -2", "DECIMAL(38, 7)", [1234567890.1234567, -2]),
    ("1 -Infinity", "DOUBLE", [1]),
    ("TRUE false NULL", "BOOLEAN", [True, False, None]),
    ("2024-02-29 NA", "DATE", ["2024-02-29", None]),
    ("2024-02-29 2024-03-01T10:00", "TIMESTAMP", ["2024-02-29 00:00:00", "2024-03-01 10:00:00"]),
    ("2024-03-01T01:00+02:00", "TIMESTAMPTZ", ["2024-02-29 23:00:00+00:00"]),
    *(
        (values, "TEXT", values.split())
        for values in (
            "1 00123",
            "1 12345678901234567890",
            "1 +47",
            "1.5 1e999",
            "1.5 1e-999",
            "1 1e",
            "01/02/2024",
            "2023-02-29",
            "2024-03-01T10:00 2024-03-01T10:00Z",
            "true 1",
            "NA NULL",
            "NA Oslo",
        )
    ),
]


def test_a_column_gets_the_narrowest_type_that_loses_nothing(importer):
    columns = [values.split() for values, _, _ in INFERRED]
    lines = [["id", *(f"c{at}" for at in range(len(columns)))]]
    lines += [[str(n), *("".join(values[n : n + 1]) for values in columns)] for n in range(5)]
    rows = importer.rows("\n".join(map(",".join, lines)))
    schema = importer.hql("SHOW CREATE TABLE t").stdout
    for at, (values, kind, expected) in enumerate(INFERRED):
        assert f"c{at} {kind}," in schema, values
        assert [row[f"c{at}"] for row in rows[: len(expected)]] == expected


def test_flags_override_the_types(importer):
    content = "id;a;b;c\n1;1,5;2;-\n2;3;x;4\n"
    assert "line 3" in importer.run(content, "--type", "b=INTEGER").stderr
    assert importer.rows(content, "--text", "--type", "A=decimal(3, 2)", "--null", "-") == [
        {"id": "1", "a": 1.5, "b": "2", "c": None},
        {"id": "2", "a": 3, "b": "x", "c": "4"},
    ]
    assert "contradicts" in importer.run(content, "--type", "a=TEXT").stderr


def test_json_keeps_its_types(importer):
    record = {"id": 1, "a": "12", "b": "NA", "c": 1.5, "d": True, "e": None}
    assert importer.rows(json.dumps(record)) == [record]


def test_a_first_column_that_repeats_is_no_key_and_files_add_up(importer):
    importer.rows("n,v\n2.0,a\n1,b\n2,c\n")
    assert [row["v"] for row in importer.rows("n,v\n1,d\n")] == list("abcd")


def test_only_a_key_that_was_meant_replaces_a_row(importer):
    for _ in range(2):
        importer.rows("city,a,b\nOslo,1,2\n")
    changed = "city,a\nLima,5\nOslo,NA\n"
    assert "line 3" in importer.run(changed).stderr and "--key" in importer.run(changed).stderr
    assert importer.rows(changed, "--key", "city") == [
        {"city": "Lima", "a": 5, "b": None},
        {"city": "Oslo", "a": None, "b": 2},
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl.gz"])
def test_an_export_has_the_format_of_its_name(importer, tmp_path, name):
    rows = importer.rows('id,s,x\n1,=A1,-1.5\n2,"",\n3,,1e100\n')
    file = tmp_path / name
    written = []
    for source in ("t", "select * from t"):
        assert run(COLONNADE, "export", source, file, *importer.location).returncode == 0
        written.append(file.read_bytes())
        file.unlink()
    assert importer.hql(f"SELECT * FROM t INTO FILE '{file}'; DROP TABLE t").returncode == 0
    assert written == [file.read_bytes()] * 2
    assert importer.rows(written[0]) == rows
    refused = run(COLONNADE, "export", "t", tmp_path / "out.parquet", *importer.location)
    assert refused.returncode == 2 and ".csv" in refused.stderr


def test_a_table_of_families_goes_into_a_csv_file_as_rows(importer, tmp_path):
    importer.hql("CREATE TABLE t (a, b); INSERT INTO t VALUES ('r', 'a', '1'), ('r', 'b', 'x,y')")
    run(
        COLONNADE,
        "shell",
        *importer.location,
        "-e",
        "SELECT * FROM t INTO FILE 'a.csv'",
        cwd=tmp_path,
    )
    assert (tmp_path / "a.csv").read_text() == 'row,a,b\nr,1,"x,y"\n'


def test_points_beside_decimal_commas_may_be_thousands(importer):
    assert importer.rows("id;a;b;c\n1;1.234;1,5;0.5\n") == [
        {"id": 1, "a": "1.234", "b": 1.5, "c": 0.5}
    ]


def test_constraints_are_checked_before_anything_is_written(importer):
    importer.hql("CREATE TABLE t (id INT PRIMARY KEY, u DOUBLE UNIQUE, n INT NOT NULL)")
    assert "line 3: an earlier record" in importer.run("id,u,n\n1,5,0\n2,5.0,0\n").stderr
    importer.rows("id,u,n\n1,5,0\n")
    assert "line 3: a row of the table" in importer.run("id,u,n\n2,6,0\n3,5,0\n").stderr
    assert 'line 3: the column "n"' in importer.run("id,u\n1,6\n2,7\n").stderr
    assert importer.rows("id,u\n1,5\n") == [{"id": 1, "u": 5, "n": 0}]


@pytest.mark.parametrize("kept", ["first", "last"])
def test_repeats_are_found_among_more_keys_than_fit_in_memory(importer, kept):
    generator = random.Random(os.environ.get("COLONNADE_TEST_SEED", "1"))
    keys = [generator.randrange(3000) for _ in range(5000)]
    # Their padding makes 50 MB of them.
    content = "id,line\n" + "".join(f"{key:x<10000},{at}\n" for at, key in enumerate(keys, 2))
    lines = {}
    for at, key in enumerate(keys, 2):
        lines.setdefault(key, []).append(at)
    first, second, *_ = min((it for it in lines.values() if len(it) > 1), key=lambda it: it[1])
    refusal = importer.run(content).stderr
    assert f"line {second}: " in refusal and f"also on line {first}:" in refusal
    assert importer.run(content, "--duplicates", kept).returncode == 0
    stored = importer.hql("SELECT line FROM t ORDER BY line").stdout.splitlines()
    expected = sorted(it[0 if kept == "first" else -1] for it in lines.values())
    assert [json.loads(row)["line"] for row in stored] == expected


def test_a_record_that_is_left_out_claims_no_unique_value(importer):
    importer.hql("CREATE TABLE t (id INTEGER PRIMARY KEY, email TEXT UNIQUE)")
    assert "line 3" in importer.run("id,email\n1,a\n2,a\n", "--duplicates", "last").stderr
    assert importer.rows("id,email\n1,a\n1,b\n2,a\n", "--duplicates", "last") == [
        {"id": 1, "email": "b"},
        {"id": 2, "email": "a"},
    ]
