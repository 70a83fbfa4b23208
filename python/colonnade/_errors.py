from . import _native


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
