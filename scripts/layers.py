"""Check every #include against the table of layers in docs/architecture.md.

A row of that table names a folder, the folders that it uses, and the libraries that it alone may
use. A file may include the public headers, the headers of its own folder, and those of the folders
that its row leads to, directly or through other rows. A library that some row names may be included
only by the folders whose rows name it.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PUBLIC = "include/"
INCLUDE = re.compile(r'\s*#\s*include\s*(?:"([^"]+)"|<([^>]+)>)')
ROW = re.compile(r"^\| `([\w/]+/)` \|[^|]*\|([^|]*)\|$", re.MULTILINE)


@dataclass(frozen=True)
class Layer:
    folders: frozenset[str]  # Those that its row names.
    libraries: frozenset[str]  # How their includes start, such as "rocksdb/".


def read_layers(page: str) -> dict[str, Layer]:
    """Return the rows of the table by folder, each folder being a path from the project's root."""
    layers = {}
    for folder, uses in ROW.findall(page):
        libraries = frozenset(re.findall(r"`<([^>]+)>`", uses))
        named = re.findall(r"[\w/]+", re.sub("`.*?`", "", uses))
        folders = frozenset(f"src/{name}/" for name in named)
        is_outside_src = folder.startswith((PUBLIC, "python/"))
        layers[folder if is_outside_src else f"src/{folder}"] = Layer(folders, libraries)
    return layers


def reachable(layers: dict[str, Layer]) -> dict[str, set[str]]:
    """Return the folders that each may include. Rows name only earlier ones, so none loops."""
    allowed: dict[str, set[str]] = {}
    for folder, layer in layers.items():
        if later := layer.folders - allowed.keys():
            sys.exit(f"the layer {folder} uses {min(later)}, which has no row above it")
        allowed[folder] = {folder}.union(*(allowed[used] for used in layer.folders))
    return allowed


class Checker:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.layers = read_layers((root / "docs/architecture.md").read_text())
        self.allowed = reachable(self.layers)
        self.libraries = {name for layer in self.layers.values() for name in layer.libraries}

    def layer_of(self, file: Path) -> str | None:
        name = file.relative_to(self.root).as_posix()
        folders = [it for it in self.layers if name.startswith(it)]
        return max(folders, key=len) if folders else None

    def objection(self, file: Path, layer: str, name: str) -> str | None:
        """Return why a file of the layer may not include `name`, if it may not."""
        places = (file.parent, self.root / PUBLIC, self.root / "src")
        header = next((it / name for it in places if (it / name).is_file()), None)
        if header is None:  # It belongs to a library, or is generated.
            barred = (
                it for it in self.libraries - self.layers[layer].libraries if name.startswith(it)
            )
            return next((f"{layer} may not use <{library}>" for library in barred), None)
        owner = self.layer_of(header.resolve())
        if owner == PUBLIC:
            is_outsider = not layer.startswith(("src/", PUBLIC))
            return f"{name} is not for users" if is_outsider and "/internal/" in name else None
        return None if owner in self.allowed[layer] else f"{layer} may not use {owner}"

    def faults(self) -> Iterator[str]:
        folders = (self.root / name for name in (PUBLIC, "src", "python"))
        files = (it for folder in folders for it in folder.rglob("*") if it.suffix in (".h", ".cc"))
        for file in sorted(files):
            shown = file.relative_to(self.root)
            layer = self.layer_of(file)
            if layer is None:
                yield f"{shown}: its folder has no row"
                continue
            for number, line in enumerate(file.read_text().splitlines(), 1):
                match = INCLUDE.match(line)
                if match and (objection := self.objection(file, layer, match[1] or match[2])):
                    yield f"{shown}:{number}: {line.strip()}: {objection}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).parent.parent)
    faults = list(Checker(parser.parse_args().root.resolve()).faults())
    for fault in faults:
        print(fault)
    if faults:
        print("These break the table of layers in docs/architecture.md.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
