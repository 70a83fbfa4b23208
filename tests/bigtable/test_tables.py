"""Writes and administration, and that a Bigtable table is an ordinary one."""

import time
from concurrent.futures import ThreadPoolExecutor

from door import (
    INSTANCE,
    INVALID,
    NOT_FOUND,
    PRECONDITION,
    UNIMPLEMENTED,
    Table,
    add,
    aggregate,
    number_of,
    put,
    refused,
)
from google.cloud import bigtable_admin_v2

DAY = 86_400_000_000
LAST = (2**63 - 1) // 1000 * 1000


def erase(start, end):
    times = {"start_timestamp_micros": start, "end_timestamp_micros": end}
    return {"delete_from_column": {"family_name": "a", "time_range": times}}


def times(table):
    return [cell[3] for cell in table.read()]


def rule_of(table, family):
    rule = table.admin("get_table").column_families[family].gc_rule
    return type(rule).pb(rule)


def test_every_timestamp_keeps_its_place_and_a_delete_hides_no_later_write(door):
    stamps = [LAST, LAST - 1000, 9_200_000_000_001_000, 9_200_000_000_000_000, 5000, 0]
    table = door.create()
    table.mutate(b"r", *(put("a", b"", b"", stamp) for stamp in stamps))
    assert times(table) == stamps
    table.mutate(b"r", erase(5000, LAST), put("a", b"", b"", 6000))
    assert times(table) == [LAST, 6000, 0]
    table.mutate(b"r", {"delete_from_row": {}}, put("a", b"", b"", 1000))
    assert times(table) == [1000]
    with refused(INVALID, "whole milliseconds"):
        table.mutate(b"r", {"delete_from_row": {}}, put("a", b"", b"", 1001))
    assert times(table) == [1000]


def test_only_the_bad_entries_of_a_batch_fail(door):
    table = door.create()
    door.hql(f"ALTER TABLE {table.id} ALTER COLUMN b TYPE INTEGER")
    statuses = table.mutate_many(
        [
            (b"1", [put("a", b"", b"good")]),
            (b"2", [put("a", b"", b"undone"), put("c", b"", b"")]),
            (b"3", [put("a", b"", b"undone"), put("b", b"", b"no number")]),
            (b"4", []),
            (b"5", [put("b", b"", b"5")]),
        ]
    )
    assert [status.code for status in statuses] == [0, 5, 3, 3, 0]
    assert "INTEGER" in statuses[2].message
    assert [(cell[0], cell[4]) for cell in table.read()] == [(b"1", b"good"), (b"5", b"5")]


def test_rivals_lose_no_increment_and_no_sum_while_the_schema_changes(door):
    table = door.create({"a": {"gc_rule": {"max_num_versions": 1}}, "s": aggregate("sum")})

    def work(number):
        if number % 20 == 0:
            table.admin(
                "modify_column_families", modifications=[{"id": f"f{number}", "create": {}}]
            )
        table.mutate(b"r", add("s", number))
        rules = [{"family_name": "a", "increment_amount": 1}]
        row = table.call("read_modify_write_row", row_key=b"r", rules=rules).row
        return int.from_bytes(row.families[0].columns[0].cells[0].value, "big")

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(work, range(100))) == list(range(1, 101))
    assert [number_of(cell) for cell in table.read()] == [100, 4950]
    assert len(table.admin("get_table").column_families) == 7


def test_a_repeated_token_counts_once_for_its_row(door):
    table = door.create({"s": aggregate("sum")})
    token = {"idempotency": {"token": b"12345678"}}
    with refused(NOT_FOUND, "family not found"):
        table.mutate(b"r", add("s", 5), add("missing", 1), **token)
    for key in (b"r", b"r", b"other"):
        table.mutate(key, add("s", 5), **token)
    assert [number_of(cell) for cell in table.read()] == [5, 5]
    with refused(INVALID, "8 bytes"):
        table.mutate(b"r", add("s", 5), idempotency={"token": b"short"})


def test_a_rule_acts_reads_back_and_follows_hql(door):
    rule = {"intersection": {"rules": [{"max_num_versions": 1}, {"max_age": {"seconds": 86_400}}]}}
    table = door.create({"a": {"gc_rule": rule}})
    now = int(time.time()) * 1_000_000
    table.mutate(b"old", *(put("a", b"", b"", now - age * DAY) for age in (2, 3)))
    table.mutate(b"young", *(put("a", b"", b"", now - age) for age in (0, 1000, 2 * DAY)))
    assert times(table) == [now - 2 * DAY, now, now - 1000]
    table.mutate(b"old", erase(now - 2 * DAY, 0))
    assert times(table) == [now, now - 1000]
    assert rule_of(table, "a") == bigtable_admin_v2.GcRule.pb()(**rule)
    assert "GC AFTER 1 DAYS KEEP 1" in door.hql(f"SHOW CREATE TABLE {table.id}")[0]

    door.hql(f"ALTER TABLE {table.id} MODIFY (a MAX_VERSIONS 7 GC OFF)")
    assert rule_of(table, "a") == bigtable_admin_v2.GcRule.pb()(max_num_versions=7)


def test_indexes_follow_every_kind_of_write(door):
    table = door.create({"a": {}})
    door.hql(f"CREATE INDEX by_a ON {table.id} (a)")
    table.load((key, [put("a", b"", b"x")]) for key in (b"gone1", b"gone2", b"r1", b"r2", b"r3"))
    table.admin("drop_row_range", row_key_prefix=b"gone")
    table.mutate(b"r1", put("a", b"", b"y", 2000))
    table.mutate(b"r1", erase(2000, 3000))
    table.call("check_and_mutate_row", row_key=b"r2", true_mutations=[put("a", b"", b"y", -1)])
    rules = [{"family_name": "a", "append_value": b"y"}]
    table.call("read_modify_write_row", row_key=b"r3", rules=rules)
    query = f"SELECT ROW FROM {table.id} WHERE a IN ('x', 'xy') ORDER BY ROW"
    with door.library() as db:
        assert "by_a" in str(list(db.execute(f"EXPLAIN {query}")))
        assert [line["ROW"] for line in db.execute(query)] == ["r1", "r3"]


def test_tables_of_hql_and_sql_are_served_too(door):
    door.create(table_id="makes_the_namespace")
    door.hql("CREATE TABLE native (hits COUNTER, log TIME_ORDER DESC)")
    door.hql("INSERT INTO native VALUES ('r', 'hits', '+4'), ('r', 'hits', '+3')")
    for second in (1, 2):
        door.hql(
            f"INSERT INTO native VALUES ('2001-01-01 00:00:0{second}', 'r', 'log', '{second}')"
        )
    native = Table(door, "native")
    assert [cell[4] for cell in native.read()] == [b"7", b"2", b"1"]
    assert [cell[4] for cell in native.read({"cells_per_column_limit_filter": 1})] == [b"7", b"2"]
    with refused(PRECONDITION, "can only read"):
        native.mutate(b"r", put("hits", b"", b"1"))

    with door.library() as db:
        db.execute("CREATE TABLE named (name TEXT PRIMARY KEY, age INTEGER NOT NULL)")
        db.execute("CREATE TABLE numbered (id INTEGER PRIMARY KEY)")
        named = Table(door, "named")
        named.call(
            "check_and_mutate_row", row_key=b"ada", false_mutations=[put("age", b"", b"36", -1)]
        )
        assert list(db.execute("SELECT * FROM named")) == [{"name": "ada", "age": 36}]
    with refused(PRECONDITION, "NOT NULL"):
        named.mutate(b"ada", {"delete_from_family": {"family_name": "age"}})
    with refused(PRECONDITION, "primary key"):
        Table(door, "numbered").read()


def test_families_can_be_made_and_dropped_for_ever(door):
    table = door.create(["kept"])
    names = [f"f{number}" for number in range(100)]
    for _ in range(4):
        table.admin(
            "modify_column_families", modifications=[{"id": n, "create": {}} for n in names]
        )
        assert table.read() == []
        table.mutate(b"r", *(put(name, b"", b"") for name in names))
        table.admin(
            "modify_column_families", modifications=[{"id": n, "drop": True} for n in names]
        )


def test_what_is_left_out_is_refused_by_its_name(door):
    table = door.create()
    with refused(UNIMPLEMENTED, "ReadChangeStream"):
        list(table.call("read_change_stream"))
    with refused(UNIMPLEMENTED, "CreateBackup"):
        door.call("create_backup", parent=INSTANCE)
    with refused(UNIMPLEMENTED, "authorized views"):
        list(door.call("read_rows", authorized_view_name=f"{table.name}/authorizedViews/v"))
    with refused(UNIMPLEMENTED, "hllpp_unique_count"):
        door.create({"h": aggregate("hllpp_unique_count")})


def test_a_name_leads_nowhere_but_to_its_own_namespace(door):
    for name in (
        "projects/p/instances/i /tables/t",
        "projects/p/tables/t",
        f"{INSTANCE}/tables/a/b",
    ):
        with refused(INVALID, "table"):
            door.call("get_table", name=name)
    door.call("create_table", parent="projects//instances/", table_id="t")
    assert door.connect().hql("EXISTS TABLE 'bigtable/-/-/t'") == ["true"]
