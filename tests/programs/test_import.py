"""`colonnade import`."""

import gzip
import json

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
    assert done.returncode == 2 and f"line {line}:" in done.stderr and flags[0] in done.stderr
    assert importer.hql("SHOW TABLES").stdout == ""
    assert importer.rows(content, *flags)[-1].items() >= last_row.items()


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "no header"),
        ("k,Name,name\n", 'both "name"'),
        ("k,v\na,1\nk,v\n", "line 3: it repeats the header"),
        ('{"k": 1}\n{"k": 2,\n', "line 2: bad JSON"),
        ('# Saved today\n{"k": 1}\n', "line 1: bad JSON"),
        ('[\n{"k": 1}\n]', "each line must be a whole object"),
        (gzip.compress(CLEAN.encode())[:-12], "unexpected end of file"),
    ],
)
def test_a_bad_file_says_why_and_writes_nothing(importer, content, cause):
    assert cause in importer.run(content).stderr
    assert importer.hql("SHOW TABLES").stdout == ""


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
