from . import _native

# The codes that this package raises or tells apart. colonnade/error.h has them all.
INVALID_ARGUMENT = 56
BAD_VALUE = 62
BAD_LOAD_FILE = 393217
CONSTRAINT_VIOLATION = 1_000_015
CONFLICT = 1_000_017
TOKEN_EXPIRED = 1_000_018


class Error(Exception):
    """A failure of the database. Its message names the cause.

    `code` never changes between releases: 22 is a table that does not exist, 11 a mistake in a
    statement, and the header colonnade/error.h lists the rest.
    """

    def __init__(self, code: int, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    @property
    def category(self) -> str:
        """The kind of failure, such as "not_found", "invalid_argument" or "unavailable".

        Many codes share one, so it tells what to do about an error without a list of codes. Each
        has the meaning of the gRPC status of its name.
        """
        return _native.category(self.code)

    def __str__(self) -> str:
        return self.message


class Warning(Exception):
    """PEP 249 asks for it. Nothing raises it."""


class InterfaceError(Error):
    """PEP 249 asks for it. Nothing raises it."""


class DatabaseError(Error):
    """Any failure that the database reports. Damaged data has no narrower class."""


class DataError(DatabaseError):
    """A value is none of its type's or is out of range, or a number was divided by zero."""


class IntegrityError(DatabaseError):
    """A write would break a primary key, UNIQUE or NOT NULL."""


class ProgrammingError(DatabaseError):
    """A call or a statement is wrong, or a name in it is missing or taken."""


class OperationalError(DatabaseError):
    """The work was refused or stopped, or a server or a disk is failing."""


class ConflictError(OperationalError):
    """What a transaction read has been written since. It has stored nothing, and can run again."""


class TokenExpiredError(OperationalError):
    """A change stream no longer has all that followed the token."""


class NotSupportedError(DatabaseError):
    """Colonnade cannot do this."""


class InternalError(DatabaseError):
    """The fault is in Colonnade, or in what it talks to."""


_BY_CODE = {
    BAD_VALUE: DataError,
    CONSTRAINT_VIOLATION: IntegrityError,
    CONFLICT: ConflictError,
    TOKEN_EXPIRED: TokenExpiredError,
}
_BY_CATEGORY = {
    "invalid_argument": ProgrammingError,
    "not_found": ProgrammingError,
    "already_exists": ProgrammingError,
    "unimplemented": NotSupportedError,
    "internal": InternalError,
    "data_loss": DatabaseError,
}


def error_of(code: int, message: str) -> Error:
    """Return the exception for a failure of the library."""
    kind = _BY_CODE.get(code) or _BY_CATEGORY.get(_native.category(code), OperationalError)
    return kind(code, message)
