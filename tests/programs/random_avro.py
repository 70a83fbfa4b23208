"""Random Avro schemas, later versions of them, and values, as Apache's library takes them."""

import itertools

PRIMITIVES = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"]
WIDER = {"int": ["long", "double"], "float": ["double"]}


class Maker:
    def __init__(self, random):
        self.random = random
        self.names = (f"n{number}" for number in itertools.count())

    def record(self, depth):
        count = self.random.randint(1, 6)
        fields = [{"name": next(self.names), "type": self.type(depth)} for _ in range(count)]
        return {"type": "record", "name": next(self.names), "fields": fields}

    def type(self, depth, kind=None):
        others = ["enum", "fixed"] + ["array", "map", "record", "union", "union"] * 2 * (depth > 0)
        kind = kind or self.random.choice(PRIMITIVES + others)
        if kind == "enum":
            return {"type": kind, "name": next(self.names), "symbols": ["A", "B", "C"]}
        if kind == "fixed":
            return {"type": kind, "name": next(self.names), "size": self.random.randint(0, 4)}
        if kind in ("array", "map"):
            return {"type": kind, "items" if kind == "array" else "values": self.type(depth - 1)}
        if kind == "record":
            return self.record(depth - 1)
        if kind == "union":
            # Apache's writer guesses the branch, so no two may take the same Python value.
            groups = [
                ["null"],
                ["int", "double"],
                ["string", "enum"],
                ["bytes", "fixed"],
                ["array"],
                ["map", "record"],
            ]
            chosen = self.random.sample(groups, self.random.randint(1, 4))
            return [self.type(depth, self.random.choice(group)) for group in chosen]
        return kind

    def value(self, schema):
        random = self.random
        if isinstance(schema, list):
            return self.value(random.choice(schema))
        some = range(random.randint(0, 3))
        makers = {
            "null": lambda: None,
            "boolean": lambda: random.random() < 0.5,
            "int": lambda: random.randint(-(2**31), 2**31 - 1) >> random.randint(0, 31),
            "long": lambda: random.randint(-(2**63), 2**63 - 1) >> random.randint(0, 63),
            "float": lambda: random.randint(-999, 999) / 8,
            "double": lambda: random.choice(
                [random.uniform(-1, 1) * 10.0 ** random.randint(-300, 300), float("inf")]
            ),
            "bytes": lambda: random.randbytes(random.randint(0, 6)),
            "string": lambda: "".join(random.choices('a\0\n"é日😀', k=random.randint(0, 4))),
            "enum": lambda: random.choice(schema["symbols"]),
            "fixed": lambda: random.randbytes(schema["size"]),
            "array": lambda: [self.value(schema["items"]) for _ in some],
            "map": lambda: {self.value("string"): self.value(schema["values"]) for _ in some},
            "record": lambda: {
                field["name"]: self.value(field["type"]) for field in schema["fields"]
            },
        }
        return makers[schema if isinstance(schema, str) else schema["type"]]()

    def shuffled(self, items):
        return self.random.sample(items, len(items))

    def evolved(self, schema, in_union=False):
        if isinstance(schema, list):
            return self.shuffled([self.evolved(branch, in_union=True) for branch in schema])
        if isinstance(schema, str):
            wider = self.random.choice([schema, *WIDER.get(schema, [])])
            wraps = not in_union and schema != "null" and self.random.random() < 0.2
            return ["null", wider] if wraps else wider
        changed = dict(schema)
        for inner in {"items", "values"} & schema.keys():
            # Apache's reader refuses another primitive type here, though Avro allows it.
            if not isinstance(schema[inner], str):
                changed[inner] = self.evolved(schema[inner])
        if "symbols" in schema:
            changed["symbols"] = self.shuffled([*schema["symbols"], "D"])
        if "fields" in schema:
            kept = [field for field in schema["fields"] if self.random.random() < 0.85]
            fields = [field | {"type": self.evolved(field["type"])} for field in kept]
            added = {"name": next(self.names), "type": "long", "default": 42}
            changed["fields"] = self.shuffled([*fields, added])
        return changed
