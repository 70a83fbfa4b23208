"""Random queries and changes give SQLite's answers, with and without indexes."""

import os
import random
import sqlite3
from collections import Counter

import pytest

import colonnade

SEED = int(os.environ.get("COLONNADE_TEST_SEED", 1))
TABLES = {
    "p": "k INTEGER NOT NULL, s TEXT, i INTEGER, d DOUBLE, PRIMARY KEY (k)",
    "q": "k INTEGER NOT NULL, s TEXT NOT NULL, i INTEGER, d DOUBLE, PRIMARY KEY (s, k)",
    "r": "k INTEGER, s TEXT, i INTEGER, d DOUBLE, UNIQUE (k, s)",
}
INDEXES = ["(i)", "(d DESC)", "(s, i)", "(i, d DESC)"]
# Sums and products of these doubles are exact, so their order does not matter.
LITERALS = {
    "integer": [str(n) for n in range(-3, 9)],
    "double": ["-1.5e0", "0e0", "0.25e0", "2e0", "3e0", "7.5e0"],
    "text": ["''", "'a'", "'ab'", "'b'", "'a b'", "'10'", "'9'", "'é'", "'it''s'"],
}
COLUMNS = {"integer": ["k", "i"], "double": ["d"], "text": ["s"]}


class Writer:
    """Writes statements that both databases read alike."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.aliases = []

    def pick(self, *choices):
        return self.random.choice(choices)

    def literal(self, kind):
        return "NULL" if self.random.random() < 0.1 else self.pick(*LITERALS[kind])

    def column(self, kind):
        return f"{self.pick(*self.aliases)}.{self.pick(*COLUMNS[kind])}"

    def value(self, kind, depth):
        if depth <= 0 or self.random.random() < 0.4:
            return self.column(kind) if self.random.random() < 0.7 else self.literal(kind)

        def same():
            return self.value(kind, depth - 1)

        forms = [
            lambda: f"COALESCE({same()}, {same()})",
            lambda: f"NULLIF({same()}, {same()})",
            lambda: f"CASE WHEN {self.test(depth - 1)} THEN {same()} ELSE {same()} END",
            lambda: f"(SELECT MAX({self.pick(*COLUMNS[kind])}) FROM {self.pick(*TABLES)})",
        ]
        if kind == "text":
            forms.append(lambda: f"({same()} || {same()})")
            forms.append(lambda: f"SUBSTR({same()}, {self.pick(1, 2)}, {self.pick(0, 1, 3)})")
            forms.append(lambda: f"REPLACE({same()}, 'a', 'bb')")
        else:
            forms.append(lambda: f"({same()} {self.pick(*'+-*')} {same()})")
            forms.append(lambda: f"({same()} / {self.pick(2, -4)})")
            forms.append(lambda: f"ABS({same()})")
        if kind == "integer":
            forms.append(lambda: f"LENGTH({self.value('text', depth - 1)})")
        return self.pick(*forms)()

    def test(self, depth):
        if depth > 0 and self.random.random() < 0.5:
            joined = f"({self.test(depth - 1)} {self.pick('AND', 'OR')} {self.test(depth - 1)})"
            return self.pick(joined, joined, f"(NOT {joined})", f"({joined} IS NOT TRUE)")
        kind = self.pick(*LITERALS)
        other = kind if kind == "text" else self.pick("integer", "double")
        left, no = self.pick(self.column(kind), self.value(kind, depth)), self.pick("", "NOT ")
        comparison = self.pick("=", "=", "<>", "<", "<=", ">", ">=")
        subquery = f"SELECT {self.pick(*COLUMNS[other])} FROM {self.pick(*TABLES)} WHERE k < 2"
        return self.pick(
            f"{left} {comparison} {self.literal(other)}",
            f"{self.literal(other)} {comparison} {left}",
            f"{left} {comparison} {self.value(other, depth)}",
            f"{left} IS {no}NULL",
            f"{left} {no}BETWEEN {self.literal(other)} AND {self.literal(other)}",
            f"{left} {no}IN ({', '.join(self.literal(other) for _ in range(3))})",
            f"{left} {no}IN ({subquery})",
            f"{self.column('text')} {no}LIKE " + self.pick("'a%'", "'%b'", "'_'", "'a'"),
        )

    def tables(self):
        self.aliases, text = ["t0"], f"{self.pick(*TABLES)} t0"
        for alias in ["t1", "t2"][: self.pick(0, 0, 1, 1, 2)]:
            kind = self.pick(*COLUMNS)
            equality = f"{self.column(kind)} = {alias}.{self.pick(*COLUMNS[kind])}"
            self.aliases.append(alias)
            on = self.pick(equality, f"{equality} AND {self.test(1)}", self.test(1))
            join = self.pick("INNER", "LEFT", "RIGHT", "FULL")
            text += f" {join} JOIN {self.pick(*TABLES)} {alias} ON {on}"
        return text

    def query(self):
        """Return a query, and whether it orders its rows."""
        source = f"FROM {self.tables()} WHERE {self.test(2)}"
        items = [self.value(self.pick(*COLUMNS), self.pick(0, 2)) for _ in range(2)]
        if self.random.random() < 0.3:
            number = self.pick("", "DISTINCT ") + self.value(self.pick("integer", "double"), 1)
            total = f"{self.pick('COUNT', 'SUM', 'MIN', 'MAX')}({number})"
            key = self.pick(self.column("text"), self.column("integer"), None)
            items = [key or "COUNT(*)", total]
            source += f" GROUP BY {key} HAVING COUNT(*) > {self.pick(0, 1)}" if key else ""
        text = f"SELECT {self.pick('', 'DISTINCT ')}{', '.join(items)} {source}"
        if self.random.random() < 0.5:
            return text, False
        keys = ", ".join(f"{at} {self.pick('ASC', 'DESC', 'NULLS LAST')}" for at in (1, 2))
        return f"{text} ORDER BY {keys} LIMIT {self.pick(0, 5, 999)} OFFSET {self.pick(0, 2)}", True

    def change(self):
        table = self.pick(*TABLES)
        self.aliases = [table]
        rows = ", ".join(
            f"({self.pick(*LITERALS['integer'])}, {self.pick(*LITERALS['text'])}, "
            f"{self.literal('integer')}, {self.literal('double')})"
            for _ in range(self.pick(1, 4))
        )
        insert = f"INSERT INTO {table} VALUES {rows}"
        key = {"p": "k", "q": "s, k", "r": "k, s"}[table]
        return self.pick(
            insert,
            f"{insert} ON CONFLICT DO NOTHING",
            f"{insert} ON CONFLICT DO NOTHING",
            f"{insert} ON CONFLICT ({key}) DO UPDATE SET i = excluded.i, d = d + 1",
            f"UPDATE {table} SET i = k - i, d = {self.literal('double')} WHERE {self.test(1)}",
            f"DELETE FROM {table} WHERE k = {self.literal('integer')} AND {self.test(1)}",
        )


def count_of_change(connection, statement):
    try:
        return connection.execute(statement).rowcount
    except (sqlite3.IntegrityError, colonnade.IntegrityError):
        return "refused"


@pytest.mark.parametrize("autocommit", [True, False], ids=["alone", "in transactions"])
@pytest.mark.parametrize("indexes", [[], INDEXES], ids=["plain", "indexed"])
def test_answers_are_those_of_sqlite(connection, indexes, autocommit):
    connection.autocommit = autocommit
    sqlite = sqlite3.connect(":memory:", isolation_level=None)
    for database in (sqlite, connection):
        for table, columns in TABLES.items():
            # In SQLite an INTEGER key would be its row number.
            database.execute(f"CREATE TABLE {table} ({columns.replace('INTEGER', 'INT')})")
            for number, index in enumerate(indexes):
                database.execute(f"CREATE INDEX {table}{number} ON {table} {index}")
    writer, with_rows = Writer(SEED), 0
    for step in range(700):
        if step % 100 == 20:
            connection.commit()
        if step < 40 or step % 5 == 0:
            change = writer.change()
            assert count_of_change(connection, change) == count_of_change(sqlite, change), change
            continue
        query, is_ordered = writer.query()
        form = list if is_ordered else Counter
        expected = form(sqlite.execute(query))
        assert form(connection.execute(query)) == expected, query
        with_rows += bool(expected)
    assert with_rows > 200
