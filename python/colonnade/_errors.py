class Error(Exception):
    """A failure of the database. Its message names the cause.

    `code` never changes between releases: 22 is a table that does not exist, 11 a mistake in a
    statement, and the header colonnade/error.h lists the rest.
    """

    def __init__(self, code: int, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
