"""The shell, embedded and connected."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BIN, COLONNADE, PATIENCE, Terminal, eventually, run

MISSING = 'Hypertable CRITICAL - HYPERTABLE table does not exist ("/nope" is not a table)\n'
AS_HYPERTABLE = ("--dialect", "hypertable")


def test_help_version_and_bad_flags(tmp_path):
    assert run(COLONNADE, "--version").stdout.startswith("colonnade 0.")
    assert "serve" in run(COLONNADE, "--help").stdout
    for flags in (["shell"], ["shell", "--data", tmp_path, "--memory", "lots"], ["serve"], []):
        done = run(COLONNADE, *flags)
        assert done.returncode == 2 and done.stderr
    small = run(COLONNADE, "shell", "--data", tmp_path, "--memory", "1K")
    assert small.returncode == 2 and "16M" in small.stderr


def test_each_mode_treats_an_error_as_hypertable_does(shell):
    script = "SELECT * FROM nope; SHOW TABLES;\n  EXISTS TABLE t;\n"
    assert shell(*AS_HYPERTABLE, "--batch", stdin=script) == (2, MISSING)
    assert shell(*AS_HYPERTABLE, "--batch", "--silent", stdin=script) == (2, "")
    echoed = f"SELECT * FROM nope; SHOW TABLES;\n{MISSING}EXISTS TABLE t;\ntrue\n"
    assert shell(*AS_HYPERTABLE, "--test-mode", stdin=script + "quit\nSHOW TABLES;") == (0, echoed)
    assert shell(*AS_HYPERTABLE, "--test-mode", "-e", script) == (2, MISSING)
    assert shell(*AS_HYPERTABLE, "--no-prompt", stdin=script)[1].endswith(MISSING + "true\n")
    assert shell(*AS_HYPERTABLE, "--namespace", "nope", "-e", "STATUS")[0] == 2


def test_errors_are_plain_and_go_to_standard_error(shell, command):
    for flags in ([], ["--format", "csv"]):
        done = run(*command, *flags, "-e", "SELECT * FROM nope")
        assert (done.returncode, done.stdout) == (2, "")
        first_line = (
            'ERROR: table not found: "/nope" is not a table, at column 15: "nope" (code 22)'
        )
        assert done.stderr.splitlines()[0] == first_line


def test_comments_quotes_and_commands(shell):
    script = """\ufeff# one; SHOW TABLES;\r
        CREATE TABLE u (\r
          source_ip,
          # inside
          exit
        ); # two; SHOW TABLES;
        INSERT INTO u VALUES ('a;
          # b', 'exit:;', 'it\\'s');;
        SELECT nonsense
        clear
        SELECT exit:/;/ FROM u;
        system echo hello;
        pause 0;
        exit 7
        SHOW TABLES;"""
    expected = (7, "a; # b\texit:;\tit\\\\'s\nhello\n")
    assert shell(*AS_HYPERTABLE, "--batch", stdin=script) == expected
    assert shell(*AS_HYPERTABLE, "-e", "DROP TABLE u;" + script[1:]) == expected


def test_a_string_of_sql_stays_as_it_is_typed(shell):
    script = """-- one; it's
        CREATE TABLE u (s TEXT); /* two;
        three; */ INSERT INTO u VALUES ('a;\r\n\n  -- b '), ('it''s C:\\'); # four;
        SELECT * FROM u"""
    expected = '{"s":"a;\\n\\n  -- b "}\n{"s":"it\'s C:\\\\"}\n'
    assert shell("--batch", "--format", "jsonl", stdin=script) == (0, expected)


def test_lines_may_end_in_cr(shell, tmp_path):
    script = (
        "# one\rINSERT INTO t\r# two\rVALUES ('r', 'f', 'a\r# b'); # three\r"
        "system echo hello\rSELECT COUNT(*) FROM t WHERE f =~ /^a.# b$/;\rexit 7\rSHOW TABLES;\r"
    )
    (tmp_path / "script").write_bytes(script.encode())
    assert shell("--batch", stdin=script) == (7, "hello\n1\n")
    assert shell("-e", script) == (7, "hello\n1\n")
    assert shell("--command-file", "script") == (7, "hello\n1\n")


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_output_that_cannot_be_written_is_a_failure(shell, location, tmp_path, redirection):
    assert shell("-e", "INSERT INTO t VALUES ('r', 'f', 'v')") == (0, "")
    for arguments in (
        ["shell", *location, "-e", "SELECT * FROM t; DROP TABLE t"],
        ["shell", *location, "--format", "csv", "--test-mode", "-e", "SELECT * FROM t; exit 0"],
        ["shell", *location, "--silent", "-e", "SHOW TABLES"],
        ["verify", *location],
        ["--version"],
    ):
        done = run("sh", "-c", f'exec "$@" {redirection}', "sh", COLONNADE, *arguments)
        assert done.returncode == 2 and "cannot write the output" in done.stderr, arguments
    assert shell("-e", "SELECT * FROM t") == (0, "r\tf\tv\n")


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_export_leaves_the_old_file(shell, command, tmp_path, interruption):
    (tmp_path / "rows").write_text("".join(f"{n}\tf\t{'v' * 100}\n" for n in range(3000)))
    intervals = " OR ".join(["CELL > '0','f'"] * 100_000)
    (tmp_path / "endless").write_text(f"SELECT * FROM t WHERE ({intervals}) INTO FILE 'out/d.gz'")
    folder = tmp_path.resolve() / "out"
    folder.mkdir()
    setup = "LOAD DATA INFILE 'rows' INTO TABLE t; DUMP TABLE t INTO FILE 'out/d.gz'"
    assert shell("-e", setup) == (0, "")
    old = (folder / "d.gz").read_bytes()

    def has_written():
        try:
            files = list(Path(f"/proc/{process.pid}/fd").iterdir())
            return any(file.readlink().parent == folder and file.stat().st_size for file in files)
        except FileNotFoundError:  # A file was closed meanwhile.
            return False

    with subprocess.Popen([*command, "--command-file", "endless"], cwd=tmp_path) as process:
        was_writing = eventually(has_written)
        process.send_signal(interruption)
        assert process.wait(PATIENCE) != 0 and was_writing
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {"d.gz": old}


def test_a_file_may_be_standard_output(shell):
    assert shell("-e", "SELECT * FROM t INTO FILE '/dev/stdout'") == (0, "#row\tcolumn\tvalue\n")


@pytest.mark.parametrize("row, value", [("#id", "f"), ("\ufeffr", "v"), ("r", "v\r")])
def test_a_dump_on_standard_output_loads_back(shell, command, tmp_path, row, value):
    assert shell("-e", f"INSERT INTO t VALUES ('{row}', 'f', '{value}')") == (0, "")
    with (tmp_path / "dump").open("wb") as dump:
        subprocess.run([*command, "-e", "DUMP TABLE t NO_TIMESTAMPS"], stdout=dump, check=True)
    load = "CREATE TABLE u (f); LOAD DATA INFILE 'dump' INTO TABLE u"
    count = f"SELECT COUNT(*) FROM u WHERE ROW = '{row}' AND f = '{value}'"
    assert shell("-e", f"{load}; {count}") == (0, "1\n")


def test_files_of_statements(shell, command, tmp_path):
    (tmp_path / "inner.hql").write_text("# a comment\nSHOW TABLES")
    (tmp_path / "loop.hql").write_text("source loop.hql")
    assert shell("--command-file", "inner.hql") == (0, "t\n")
    assert shell("--batch", stdin=". inner.hql\nEXISTS TABLE t") == (0, "t\ntrue\n")
    assert "file not found" in run(*command, "-e", "source missing.hql").stderr
    assert shell("-e", "source loop.hql")[0] == 2
    assert "External error" in shell(*AS_HYPERTABLE, "-e", "system false")[1]


def test_flags_that_old_scripts_pass(shell):
    old = ["--config", "x.cfg", "-t", "5", "--Hypertable.Request.Timeout=9", "--no-log-sync=true"]
    statements = (
        "INSERT INTO t VALUES ('2001-01-01', 'r', 'f', 'v'); SELECT * FROM t DISPLAY_TIMESTAMPS"
    )
    status, output = shell(*old, "--timestamp-f=nanos", "--exec", statements)
    assert status == 0 and output.split()[0].isdigit()


def test_loading_standard_input(shell):
    script = 'LOAD DATA INFILE "-" INTO TABLE t;\n' + "".join(f"{n}\tf\tv\n" for n in range(30_000))
    assert shell("--test-mode", stdin=script) == (0, script.partition("\n")[0] + "\n")
    assert shell("-e", "SELECT COUNT(*) FROM t") == (0, "30000\n")


def test_refused_cells_are_listed(shell):
    status, output = shell("-e", "SET READONLY = true; INSERT INTO t VALUES ('r', 'f:q', 'v')")
    assert status == 2 and output.startswith("Failed: (r,f:q,") and "read-only" in output


def test_ht_runs_against_a_server(server):
    environment = os.environ | {"COLONNADE_SERVER": server.address}
    assert run(BIN / "ht", "shell", "-e", "STATUS", env=environment).stdout == "Hypertable OK\n"
    server.stop()
    assert run(BIN / "ht", "shell", "--batch", env=environment).returncode == 2
    assert run(BIN / "ht", "shell", "--output-only", env=environment).returncode == 0


def test_a_terminal_has_history_progress_and_ctrl_c(shell, command, tmp_path):
    (tmp_path / "rows").write_text("".join(f"{n}\tf\t{'v' * 1000}\n" for n in range(3000)))
    intervals = " OR ".join(["ROW > ''"] * 100_000)
    (tmp_path / "endless").write_text(
        f"SELECT CELLS * FROM t WHERE ({intervals}) AND VALUE REGEXP '[a-u]'"
    )
    assert shell("-e", "LOAD DATA INFILE 'rows' INTO TABLE t") == (0, "")
    with Terminal(command, tmp_path) as terminal:
        terminal.send(b"source endless\n")
        terminal.expect(b"working for")
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect(b"cancelled")
        terminal.send(b"SELECT COUNT(*) FROM t;\n")
        terminal.expect(b"3000")
        terminal.send(b"\x10\n")  # Ctrl-P recalls the last line.
        terminal.expect(b"3000")
        terminal.send(b"quit\n")
        assert terminal.process.wait(PATIENCE) == 0
    assert "COUNT" in (tmp_path / ".colonnade_history").read_text()


def test_a_terminal_completes_words_and_is_not_acted_on(shell, command, tmp_path):
    setup = "CREATE TABLE people (surname); INSERT INTO people VALUES ('r', 'surname', '\x1b[2J')"
    assert shell("-e", setup) == (0, "")
    with Terminal(command, tmp_path) as terminal:
        terminal.send(b"sel\tsur\tfro\tpe\t;\n")
        terminal.expect(b"row | surname\r\n----+--------\r\nr   | \\x1b[2J\r\n")
        terminal.send(b"SHOW CREATE TABLE \t")
        terminal.expect(b"people  t")
    with Terminal([*command, "--format", "tsv"], tmp_path) as terminal:
        terminal.send(b"SELECT * FROM people;\n")
        terminal.expect(b"r\tsurname\t\\x1b[2J")


def test_a_script_may_start_with_a_comment_that_looks_like_a_setting(tmp_path):
    done = run(COLONNADE, "shell", "--data", tmp_path, "-e", "-- A test.\nSELECT 1 = 1")
    assert (done.returncode, done.stdout) == (0, "true\n")
