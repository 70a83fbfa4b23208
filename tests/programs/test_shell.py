"""The shell, embedded and connected."""

import os
import signal

from harness import BIN, COLONNADE, PATIENCE, Terminal, run

MISSING = 'Hypertable CRITICAL - HYPERTABLE table does not exist ("/nope" is not a table)\n'


def test_help_version_and_bad_flags(tmp_path):
    assert run(COLONNADE, "--version").stdout.startswith("colonnade 0.")
    assert "serve" in run(COLONNADE, "--help").stdout
    for flags in (["shell"], ["shell", "--data", tmp_path, "--memory", "lots"], ["serve"], []):
        done = run(COLONNADE, *flags)
        assert done.returncode == 2 and done.stderr
    small = run(COLONNADE, "shell", "--data", tmp_path, "--memory", "1K")
    assert small.returncode == 2 and "16M" in small.stdout


def test_each_mode_treats_an_error_in_its_own_way(shell):
    script = "SELECT * FROM nope; SHOW TABLES;\n  EXISTS TABLE t;\n"
    assert shell("--batch", stdin=script) == (2, MISSING)
    assert shell("--batch", "--silent", stdin=script) == (2, "")
    echoed = f"SELECT * FROM nope; SHOW TABLES;\n{MISSING}EXISTS TABLE t;\ntrue\n"
    assert shell("--test-mode", stdin=script + "quit\nSHOW TABLES;") == (0, echoed)
    assert shell("--test-mode", "-e", script) == (2, MISSING)
    assert shell("--no-prompt", stdin=script)[1].endswith(MISSING + "true\n")
    assert shell("--namespace", "nope", "-e", "STATUS")[0] == 2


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
    assert shell("--batch", stdin=script) == expected
    assert shell("-e", "DROP TABLE u;" + script[1:]) == expected


def test_files_of_statements(shell, tmp_path):
    (tmp_path / "inner.hql").write_text("# a comment\nSHOW TABLES")
    (tmp_path / "loop.hql").write_text("source loop.hql")
    assert shell("--command-file", "inner.hql") == (0, "t\n")
    assert shell("--batch", stdin=". inner.hql\nEXISTS TABLE t") == (0, "t\ntrue\n")
    assert "file not found" in shell("-e", "source missing.hql")[1]
    assert shell("-e", "source loop.hql")[0] == 2
    assert "External error" in shell("-e", "system false")[1]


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
    assert status == 2 and output.startswith("Failed: (r,f:q,") and "readonly" in output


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
    assert "COUNT" in (tmp_path / ".hypertable_history").read_text()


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
