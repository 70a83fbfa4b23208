"""Where Colonnade's SQL is spelled otherwise than SQLAlchemy's default."""

import re
import warnings
from collections.abc import Callable
from typing import Any

from sqlalchemy import exc
from sqlalchemy.schema import DropIndex, ForeignKeyConstraint
from sqlalchemy.sql import compiler
from sqlalchemy.sql.elements import BinaryExpression, ColumnClause

# Words that mean something in a place where a name may stand, besides those of standard SQL.
_KEYWORDS = {
    "access",
    "after",
    "before",
    "cells",
    "constraint",
    "escape",
    "index",
    "interval",
    "into",
    "qualifier",
    "returning",
    "rows",
    "set",
    "values",
    "window",
    "with",
}


class IdentifierPreparer(compiler.IdentifierPreparer):
    reserved_words = compiler.RESERVED_WORDS | _KEYWORDS
    legal_characters = re.compile(r"\A[A-Za-z0-9_]+\Z")

    def quote_schema(self, schema: str, *_: Any, **__: Any) -> str:
        raise exc.CompileError(
            f"Colonnade's SQL has no names with a schema: connect with ?namespace={schema}"
        )


def _may_be_family(column: object) -> bool:
    """Return whether it is a plain column of a table that has no primary key but "row"."""
    if not isinstance(column, ColumnClause) or column.is_literal:
        return False
    return all(it.name.lower() == "row" for it in getattr(column.table, "primary_key", ()))


class StatementCompiler(compiler.SQLCompiler):
    def _label_select_column(self, select: Any, column: Any, *arguments: Any, **kw: Any) -> Any:
        """Give the column an alias where its table might otherwise add its key and qualifiers."""
        if _may_be_family(column) and not kw.get("name"):
            kw |= {"name": column.name, "proxy_name": kw.get("proxy_name") or column.name}
        label: Callable[..., Any] = super()._label_select_column
        return label(select, column, *arguments, **kw)

    def limit_clause(self, select: Any, **kw: Any) -> str:
        return self._page(select._limit_clause, select._offset_clause, **kw)

    def fetch_clause(self, select: Any, *_: Any, **kw: Any) -> str:
        if any(select._fetch_clause_options.values()):
            raise exc.CompileError("Colonnade's SQL has no FETCH with PERCENT or TIES")
        return self._page(select._fetch_clause, select._offset_clause, **kw)

    def _page(self, limit: Any, offset: Any, **kw: Any) -> str:
        clauses = (("LIMIT", limit), ("OFFSET", offset))
        return "".join(
            f"\n {word} {self.process(count, **kw)}" for word, count in clauses if count is not None
        )

    def for_update_clause(self, select: Any, **kw: Any) -> str:
        """Return nothing, since a commit fails if any row that it read has been written since."""
        return ""

    def visit_empty_set_expr(self, element_types: Any, **kw: Any) -> str:
        return f"SELECT {', '.join('NULL' for _ in element_types or [None])} WHERE FALSE"

    def visit_json_getitem_op_binary(self, binary: Any, operator: Any, **kw: Any) -> str:
        raise exc.CompileError("Colonnade keeps JSON as text, and its SQL cannot look into that")

    visit_json_path_getitem_op_binary = visit_json_getitem_op_binary

    def visit_char_length_func(self, function: Any, **kw: Any) -> str:
        return f"LENGTH{self.function_argspec(function, **kw)}"

    def visit_regexp_match_op_binary(
        self, binary: BinaryExpression[Any], operator: Any, **kw: Any
    ) -> str:
        if binary.modifiers["flags"]:
            raise exc.CompileError("put the flags in the regular expression, as in '(?i)abc'")
        return f"{self.process(binary.left, **kw)} REGEXP {self.process(binary.right, **kw)}"

    def visit_not_regexp_match_op_binary(
        self, binary: BinaryExpression[Any], operator: Any, **kw: Any
    ) -> str:
        return f"NOT ({self.visit_regexp_match_op_binary(binary, operator, **kw)})"


class DDLCompiler(compiler.DDLCompiler):
    def visit_foreign_key_constraint(self, constraint: ForeignKeyConstraint, **kw: Any) -> Any:
        """Leave it out. The ORM's relationships need one declared, and work without its checks."""
        warnings.warn(
            f"Colonnade does not enforce foreign keys, so the table {constraint.table.name!r} is "
            "created without them",
            stacklevel=1,
        )

    def visit_drop_index(self, drop: DropIndex, **kw: Any) -> str:
        visit: Callable[..., str] = super().visit_drop_index
        text = visit(drop, **kw)
        table = drop.element.table
        return text if table is None else f"{text} ON {self.preparer.format_table(table)}"
