"""Values of Avro unions that remember their branch.

Where Python has one type for several branches of a union, such as `dict` for two records, a value
that is read is of a subclass whose attribute `branch` names the Avro type. Copies keep it.
"""

from typing import Any


class Branch:
    """What the subclasses share."""

    branch: str


class BranchDict(Branch, dict[str, Any]):
    def copy(self) -> "BranchDict":
        twin = BranchDict(self)
        twin.branch = self.branch
        return twin


class BranchStr(Branch, str):
    pass


class BranchBytes(Branch, bytes):
    pass


class BranchInt(Branch, int):
    pass


class BranchFloat(Branch, float):
    pass


_SUBCLASSES = {
    dict: BranchDict,
    str: BranchStr,
    bytes: BranchBytes,
    int: BranchInt,
    float: BranchFloat,
}


def in_branch(value: Any, branch: str) -> Branch:
    """Return an equal value that remembers the branch."""
    tagged: Branch = _SUBCLASSES[type(value)](value)
    tagged.branch = branch
    return tagged
