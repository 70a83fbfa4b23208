"""The options of column families, as happybase names them."""

from collections.abc import Mapping

from ._cells import Text, encode

# A family's name, versions, seconds to live and whether it counts; then its access group's
# compressor, bloom filter and whether it is kept in memory.
Definition = tuple[bytes, int | None, int | None, bool, str | None, str | None, bool]

_COMPRESSORS = {
    "NONE": "none",
    "GZ": "zlib",
    "SNAPPY": "snappy",
    "LZO": "lzo",
    "LZ4": "lzo",
    "ZSTD": "bmz",
}
_BLOOM_FILTERS = {"NONE": "none", "ROW": "rows", "ROWCOL": "rows+cols"}
_FOREVER = (0, -1, 2**31 - 1)


def definition(
    family: Text,
    max_versions: int | None = None,
    time_to_live: int | None = None,
    counter: bool = False,
    compression: Text | None = None,
    bloom_filter_type: Text | None = None,
    in_memory: bool = False,
    bloom_filter_vector_size: int | None = None,
    bloom_filter_nb_hashes: int | None = None,
    block_cache_enabled: bool | None = None,
) -> Definition:
    """Translate one family. The last three options tune what the database sizes by itself."""
    return (
        encode(family).removesuffix(b":"),
        max_versions or None,
        None if time_to_live in _FOREVER else time_to_live,
        bool(counter),
        _choice("compression", compression, _COMPRESSORS),
        _choice("bloom_filter_type", bloom_filter_type, _BLOOM_FILTERS),
        bool(in_memory),
    )


def _choice(option: str, given: Text | None, ours: Mapping[str, str]) -> str | None:
    if given is None:
        return None
    name = encode(given).decode().upper()
    if name not in ours:
        raise ValueError(f"{option} is one of {list(ours)}, not {given!r}")
    return ours[name]
