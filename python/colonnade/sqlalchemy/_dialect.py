"""What Colonnade can do, and how SQLAlchemy connects to it."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from sqlalchemy import URL, Connection, Engine, event, exc, util
from sqlalchemy.engine.interfaces import ConnectArgsType, IsolationLevel

import colonnade

from ._compiler import DDLCompiler, IdentifierPreparer, StatementCompiler
from ._numbering import Numbering
from ._reflection import ReflectingDialect
from ._types import COLSPECS, TypeCompiler

# What may follow the "?" of a URL, with the function that reads its value.
_OPTIONS: dict[str, Callable[[Any], object]] = {
    "memory": int,
    "namespace": str,
    "read_only": util.asbool,
    "tls_ca": str,
    "tls_cert": str,
    "tls_key": str,
}


class Dialect(ReflectingDialect):
    """The dialect for `colonnade:///PATH` and `colonnade://HOST:PORT` (docs/sqlalchemy.md)."""

    name = "colonnade"
    driver = "native"
    supports_statement_cache = True

    statement_compiler = StatementCompiler
    ddl_compiler = DDLCompiler
    type_compiler_cls = TypeCompiler
    preparer = IdentifierPreparer
    colspecs = COLSPECS

    max_identifier_length = 255
    supports_schemas = False
    supports_views = False
    supports_native_boolean = True
    supports_native_decimal = True
    returns_native_bytes = True
    cte_follows_insert = True
    supports_empty_insert = False
    supports_multivalues_insert = True
    # Many rows go into one INSERT, which is far faster than one for each.
    use_insertmanyvalues = True
    use_insertmanyvalues_wo_returning = True
    # `Numbering` puts a new key among the parameters, where SQLAlchemy then finds it.
    postfetch_lastrowid = False

    def __init__(
        self,
        json_serializer: Callable[[Any], str] | None = None,
        json_deserializer: Callable[[str], Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._json_serializer = json_serializer
        self._json_deserializer = json_deserializer

    @classmethod
    def import_dbapi(cls) -> Any:
        module: ModuleType = colonnade
        return module

    @classmethod
    def engine_created(cls, engine: Engine) -> None:
        event.listen(engine, "before_execute", Numbering().before_execute, retval=True)
        # Otherwise SQLAlchemy drops the count of an INSERT, which pandas returns from to_sql.
        engine.update_execution_options(preserve_rowcount=True)

    def create_connect_args(self, url: URL) -> ConnectArgsType:
        if url.username or url.password:
            raise exc.ArgumentError("a Colonnade URL has no user: give tls_cert and tls_key")
        if unknown := url.query.keys() - _OPTIONS.keys():
            raise exc.ArgumentError(
                f"a Colonnade URL has no option {min(unknown)!r}: it has {', '.join(_OPTIONS)}"
            )
        if bool(url.host) == bool(url.database):
            raise exc.ArgumentError(
                "a Colonnade URL is colonnade:///RELATIVE/PATH, colonnade:////ABSOLUTE/PATH or "
                "colonnade://HOST:PORT, with ?namespace=NAME for a namespace"
            )
        server = URL.create("thrift", host=url.host, port=url.port)
        options = {name: _OPTIONS[name](value) for name, value in url.query.items()}
        return [url.database or str(server)], options

    def connect(self, *location: Any, **options: Any) -> Any:
        namespace = options.pop("namespace", None)
        connection = colonnade.connect(*location, **options)
        try:
            if namespace is not None:
                connection.database.execute(
                    f"USE {self.identifier_preparer.quote_identifier(namespace)}"
                )
        except BaseException:
            connection.close()
            raise
        return connection

    def do_ping(self, dbapi_connection: Any) -> bool:
        dbapi_connection.database.tables()
        return True

    def is_disconnect(self, e: Exception, connection: Any, cursor: Any) -> bool:
        return isinstance(e, colonnade.Error) and e.category == "unavailable"

    def get_isolation_level_values(self, dbapi_conn: Any) -> list[IsolationLevel]:
        return ["SERIALIZABLE", "AUTOCOMMIT"]

    def get_isolation_level(self, dbapi_connection: Any) -> IsolationLevel:
        return "SERIALIZABLE"

    def set_isolation_level(self, dbapi_connection: Any, level: IsolationLevel) -> None:
        dbapi_connection.autocommit = level == "AUTOCOMMIT"

    def detect_autocommit_setting(self, dbapi_conn: Any) -> bool:
        return bool(dbapi_conn.autocommit)

    def _get_default_schema_name(self, connection: Connection) -> Any:
        return None
