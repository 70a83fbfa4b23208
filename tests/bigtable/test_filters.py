"""Random filters over random sets of rows give what a plain model gives."""

import itertools
import os
import random
import re
from collections import Counter

import pytest
from door import INVALID, UNIMPLEMENTED, chain, interleave, put, refused
from google.cloud import bigtable_v2

SEED = int(os.environ.get("COLONNADE_TEST_SEED", "1"))
KEYS = [b"\0", b"a", b"a\0", b"ab", b"b", b"wide", b"\xff", b"\xff\xff"]
QUALIFIERS = [b"", b"\0", b"q", b"q.", b"q1", b"q\xff", b"r"]
VALUES = [b"", b"x", b"xy", b"\n", b"\xff"]
PATTERNS = [b"q", rb"q\.", b"q.", b"q.*", b"a.*", b"a|b", b"x", b"xy?", b".", b"\xff.*", b"w.*"]
PASS = {"pass_all_filter": True}


def within(subject, bounds, name):
    def holds(side, test):
        return (bound := bounds.get(side.format(name))) is None or test(bound)

    return (
        holds("start_{}_closed", lambda bound: subject >= bound)
        and holds("start_{}_open", lambda bound: subject > bound)
        and holds("end_{}_closed", lambda bound: subject <= bound)
        and holds("end_{}_open", lambda bound: subject < bound)
    )


def in_order(cells):
    return sorted(cells, key=lambda cell: (cell[1], cell[2], -cell[3]))


def apply(row_filter, cells, sunk):
    """Return what a filter leaves of the cells of one row, and add to `sunk`."""
    ((kind, given),) = row_filter.items()
    tests = {
        "pass_all_filter": lambda cell: True,
        "block_all_filter": lambda cell: False,
        "row_key_regex_filter": lambda cell: re.fullmatch(given, cell[0]),
        "family_name_regex_filter": lambda cell: re.fullmatch(given, cell[1]),
        "column_qualifier_regex_filter": lambda cell: re.fullmatch(given, cell[2]),
        "value_regex_filter": lambda cell: re.fullmatch(given, cell[4]),
        "value_range_filter": lambda cell: within(cell[4], given, "value"),
        "column_range_filter": lambda cell: (
            cell[1] == given["family_name"] and within(cell[2], given, "qualifier")
        ),
        "timestamp_range_filter": lambda cell: (
            given["start_timestamp_micros"] <= cell[3] < (given["end_timestamp_micros"] or 2**63)
        ),
    }
    if kind in tests:
        return list(filter(tests[kind], cells))
    match kind:
        case "cells_per_row_offset_filter":
            return cells[given:]
        case "cells_per_row_limit_filter":
            return cells[:given]
        case "cells_per_column_limit_filter":
            columns = itertools.groupby(cells, lambda cell: cell[1:3])
            return [cell for _, versions in columns for cell in list(versions)[:given]]
        case "strip_value_transformer":
            return [(*cell[:4], b"", cell[5]) for cell in cells]
        case "apply_label_transformer":
            return [(*cell[:5], given) for cell in cells]
        case "sink":
            sunk += cells
            return []
        case "chain":
            for part in given["filters"]:
                cells = apply(part, cells, sunk)
            return cells
        case "interleave":
            return in_order(cell for part in given["filters"] for cell in apply(part, cells, sunk))
    has_match = apply(given["predicate_filter"], cells, sunk)
    branch = given.get("true_filter" if has_match else "false_filter")
    return apply(branch, cells, sunk) if branch else []


class Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def bounds(self, name, subjects):
        low, high = sorted(self.random.sample(subjects, 2), reverse=self.random.random() < 0.1)
        sides = {"start": low, "end": high}
        return {
            f"{side}_{name}_{self.random.choice(['open', 'closed'])}": bound
            for side, bound in sides.items()
            if self.random.random() < 0.7
        }

    def leaf(self):
        choice, below = self.random.choice, self.random.randrange
        columns = {"family_name": choice("aabc")} | self.bounds("qualifier", QUALIFIERS)
        times = {"start_timestamp_micros": below(3000), "end_timestamp_micros": below(3) * 1750}
        return choice(
            [
                choice(
                    [PASS, {"block_all_filter": True}, {"row_key_regex_filter": choice(PATTERNS)}]
                ),
                {"family_name_regex_filter": choice(["a", "b", "a|b", "."])},
                {"column_qualifier_regex_filter": choice([b"", *PATTERNS[:4]])},
                {"column_range_filter": columns},
                {"timestamp_range_filter": times},
                {"value_regex_filter": choice([b"", *PATTERNS[6:]])},
                {"value_range_filter": self.bounds("value", VALUES)},
                {"cells_per_row_offset_filter": choice([0, 1, 3, 1100])},
                {"cells_per_row_limit_filter": choice([1, 4, 1100])},
                {"cells_per_column_limit_filter": choice([1, 2])},
                {"strip_value_transformer": True},
            ]
        )

    def filter(self, depth=3, may_sink=True, may_label=True):
        """The copies of a cell keep the order of the parts here, as they do in the model."""
        kind = self.random.random() if depth else 1
        count = self.random.randint(2, 3)
        if kind < 0.45:
            labelled = self.random.randrange(count) if may_label else None
            return chain(*(self.filter(depth - 1, may_sink, at == labelled) for at in range(count)))
        if kind < 0.55:
            return interleave(*(self.filter(depth - 1, may_sink, may_label) for _ in range(count)))
        if kind < 0.72:
            parts = [
                "predicate_filter",
                *self.random.sample(["true_filter", "false_filter"], count - 1),
            ]
            return {"condition": {part: self.filter(depth - 1, False, may_label) for part in parts}}
        special = self.random.random()
        if special < 0.03 and may_sink:
            return {"sink": True}
        if special > 0.93 and may_label:
            return {"apply_label_transformer": self.random.choice(["l-1", "l-2"])}
        return self.leaf()

    def rows(self):
        keys = self.random.sample(KEYS, self.random.choice([0, 1, 1, 3]))
        ranges = []
        for _ in range(self.random.choice([0, 0, 1, 2])):
            low, high = sorted(self.random.sample(KEYS[1:], 2))
            start = self.random.choice(["start_key_closed", "start_key_open"])
            ranges.append({start: low, "end_key_closed": high})
        return {"row_keys": keys, "row_ranges": ranges}


def is_wanted(key, rows):
    ranges = rows["row_ranges"]
    is_in_range = any(within(key, bounds, "key") for bounds in ranges)
    return key in rows["row_keys"] or is_in_range or not (ranges or rows["row_keys"])


@pytest.fixture(scope="module")
def filled(door):
    """A table, and its rows. The row "wide" takes a filter several blocks."""
    chance = random.Random(SEED)
    rows = {}
    for key in KEYS:
        qualifiers = QUALIFIERS + [b"q%03d" % n for n in range(300 if key == b"wide" else 0)]
        rows[key] = in_order(
            (key, family, qualifier, time, chance.choice(VALUES), "")
            for family, qualifier, time in itertools.product(
                "ab", qualifiers, [0, 1000, 2000, 3000]
            )
            if chance.random() < 0.55
        )
    assert len(rows[b"wide"]) > 1200
    table = door.create().load(
        (key, [put(cell[1], cell[2], cell[4], cell[3]) for cell in cells])
        for key, cells in rows.items()
    )
    return table, rows


def output_of(row_filter, cells):
    sunk = []
    return in_order(apply(row_filter, cells, sunk) + sunk)


def test_reads_match_the_model(filled):
    table, rows = filled
    maker = Maker(SEED)
    with_cells = 0
    for _ in range(600):
        row_filter, wanted = maker.filter(), maker.rows()
        backwards, limit = maker.random.random() < 0.3, maker.random.choice([0, 0, 1, 3])
        keys = [key for key in sorted(rows, reverse=backwards) if is_wanted(key, wanted)]
        outputs = [cells for key in keys if (cells := output_of(row_filter, rows[key]))]
        expected = [cell for cells in outputs[: limit or None] for cell in cells]
        read = table.read(row_filter, rows=wanted, reversed=backwards, rows_limit=limit)
        case = (row_filter, wanted, backwards, limit)
        assert [cell[:4] for cell in read] == [cell[:4] for cell in expected], case
        assert Counter(read) == Counter(expected), case
        with_cells += bool(expected)
    assert with_cells > 200


def test_predicates_match_the_model(filled):
    table, rows = filled
    maker = Maker(SEED + 1)
    nothing = [{"delete_from_column": {"family_name": "a", "column_qualifier": b"absent"}}]
    answers = Counter()
    for _ in range(200):
        row_filter, key = maker.filter(), maker.random.choice([b"a", b"wide", b"wide", b"missing"])
        result = table.call(
            "check_and_mutate_row", row_key=key, predicate_filter=row_filter, true_mutations=nothing
        )
        assert result.predicate_matched == bool(
            output_of(row_filter, rows.get(key, []))
        ), row_filter
        answers[result.predicate_matched] += 1
    assert min(answers[True], answers[False]) > 30


def test_a_sample_takes_whole_rows_and_a_mask_tests_bits(door):
    table = door.create().load(
        (b"%04d" % n, [put("a", b"", bytes([n % 256])), put("b", b"", b"")]) for n in range(1024)
    )
    sizes = Counter(cell[0] for cell in table.read({"row_sample_filter": 0.25}))
    assert set(sizes.values()) == {2} and 128 < len(sizes) < 384
    masked = table.read({"value_bitmask_filter": {"mask": b"\xfe"}})
    assert [cell[4] for cell in masked] == [b"\xfe", b"\xff"] * 4


@pytest.mark.parametrize("pattern", [rb"^user\b.*", rb"^user\B.*", b"(?i)^USER.1", b"^user$"])
def test_a_scan_is_not_narrowed_past_what_a_pattern_matches(door, pattern):
    keys = [b"user", b"user#1", b"user-2", b"users"]
    table = door.create().load((key, [put("a", key, b"")]) for key in keys)
    expected = [key for key in keys if re.fullmatch(pattern, key)]
    for kind in ("row_key_regex_filter", "column_qualifier_regex_filter"):
        assert [cell[0] for cell in table.read({kind: pattern})] == expected != []


def nested(depth):
    return PASS if depth == 1 else chain(PASS, nested(depth - 1))


def test_filters_past_their_limits_are_refused(door):
    table = door.create().load([(b"r", [put("a", b"", b"")])])
    assert len(table.read(nested(20))) == 1
    assert len(table.read(chain(*[interleave(PASS, PASS)] * 10))) == 1024
    for row_filter, words in [
        (nested(21), "20 deep"),
        ({"value_regex_filter": b"x" * 20_480}, "20480 bytes"),
        (chain(*[interleave(PASS, PASS)] * 1000), "1024 copies"),
        (chain(interleave(*[PASS] * 100), interleave(*[{"sink": True}] * 100)), "1024 copies"),
        ({"value_regex_filter": b"(x{1000}){1000}"}, "no regular expression"),
        ({"cells_per_row_limit_filter": 0}, "must be positive"),
    ]:
        with refused(INVALID, words):
            table.read(row_filter)


def test_a_filter_that_is_newer_than_the_server_passes_nothing(door):
    table = door.create().load([(b"r", [put("a", b"", b"")])])
    field_99 = b"\x98\x06\x01"
    with refused(UNIMPLEMENTED, "field 99"):
        table.read(bigtable_v2.RowFilter.pb().FromString(field_99))
