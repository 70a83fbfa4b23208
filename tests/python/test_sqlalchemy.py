"""The SQLAlchemy dialect: by SQLAlchemy's own suite, and as pandas and the ORM use it."""

import re
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pandas
import pytest
import sqlalchemy as sa
from harness import ROOT, Server, run
from sqlalchemy import orm

import colonnade
import colonnade.sqlalchemy


@pytest.fixture
def url(location):
    if str(location).startswith("thrift://"):
        return location.replace("thrift", "colonnade") + f"?memory={64 << 20}"
    return f"colonnade:///{location}?memory={64 << 20}"


@pytest.fixture
def engine(url):
    made = sa.create_engine(url)
    yield made
    made.dispose()


class Base(orm.DeclarativeBase):
    pass


class Author(Base):
    __tablename__ = "authors"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    name: orm.Mapped[str] = orm.mapped_column(unique=True)
    books: orm.Mapped[list["Book"]] = orm.relationship(cascade="all, delete-orphan")


class Book(Base):
    __tablename__ = "books"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    title: orm.Mapped[str] = orm.mapped_column(index=True)
    author_id: orm.Mapped[int] = orm.mapped_column(sa.ForeignKey("authors.id"))


@pytest.fixture
def library(engine):
    with pytest.warns(UserWarning, match="does not enforce foreign keys.*'books'"):
        Base.metadata.create_all(engine)
    return engine


def test_sqlalchemys_own_suite_passes(url):
    options = ["-q", "-p", "no:cacheprovider", "--dburi", url]
    done = run(sys.executable, "-m", "pytest", ROOT / "tests/sqlalchemy_suite", *options)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 700


@pytest.mark.parametrize("method", [None, "multi"])
def test_a_frame_comes_back_as_it_went(engine, method):
    frame = pandas.DataFrame(
        {
            "Full name": ["Ada", "O'Hara; --", None],
            "order": [1, 2, 2**62],
            "price": [0.1, None, -1e300],
            "is_new": [True, False, True],
            "at": pandas.to_datetime(["2026-01-05 08:00:00.000001", None, "1900-01-01 00:00:00.0"]),
        }
    )
    frame["instant"] = frame["at"].dt.tz_localize("UTC")
    for if_exists in ("fail", "replace"):
        assert frame.to_sql("sales 2026", engine, if_exists=if_exists, method=method) == 3
    back = pandas.read_sql_table("sales 2026", engine, index_col="index").rename_axis(None)
    pandas.testing.assert_frame_equal(back, frame, check_index_type=False)
    frame.to_sql("sales 2026", engine, if_exists="append", method=method)
    assert pandas.read_sql('SELECT COUNT(*) AS n FROM "sales 2026"', engine)["n"][0] == 6


def test_a_frame_of_many_batches_is_counted_whole(engine):
    frame = pandas.DataFrame({"n": range(2500)})
    assert frame.to_sql("t", engine, index=False) == 2500
    assert pandas.read_sql_table("t", engine)["n"].tolist() == list(range(2500))


def test_the_orm_adds_loads_changes_and_deletes(library):
    with orm.Session(library) as session:
        ada = Author(name="Ada", books=[Book(title="Notes"), Book(title="Letters")])
        session.add_all([ada, Author(name="Bo")])
        session.commit()
        assert (ada.id, [book.id for book in ada.books]) == (1, [1, 2])
    for loading in (orm.joinedload, orm.selectinload, orm.subqueryload, orm.lazyload):
        with orm.Session(library) as session:
            query = sa.select(Author).options(loading(Author.books)).order_by(Author.id).limit(2)
            assert [len(it.books) for it in session.scalars(query).unique()] == [2, 0]
    with orm.Session(library) as session:
        session.get(Author, 2, with_for_update=True).name = "Cy"
        session.delete(session.get(Author, 1))
        session.commit()
        session.add(Author(name="Cy"))
        with pytest.raises(sa.exc.IntegrityError, match="unique"):
            session.commit()
        session.rollback()
        assert session.execute(sa.select(Author.id, Author.name)).all() == [(2, "Cy")]
        assert session.query(Book).count() == 0


def test_every_form_of_insert_numbers_its_rows_around_given_keys(library):
    insert = sa.insert(Author)
    with library.begin() as connection:
        connection.execute(sa.text("INSERT INTO authors VALUES (1, 'by hand'), (7, 'too')"))
        assert connection.execute(insert.values(name="a")).inserted_primary_key == (8,)
        connection.execute(insert, [{"name": "b"}, {"name": "c"}])
        connection.execute(insert.values([{"name": "d"}, {"name": "e"}]))
        connection.execute(insert, [{"id": None, "name": "f"}, {"id": 20, "name": "g"}])
        connection.execute(insert.values(id=30, name="h"))
        connection.execute(insert.values(id=None, name="i"))
    with orm.Session(library) as session:
        session.execute(insert, [{"name": "j"}])
        numbers = dict(session.execute(sa.select(Author.name, Author.id)).all())
    assert [numbers[name] for name in "abcdefghij"] == [8, 9, 10, 11, 12, 21, 20, 30, 22, 31]


def test_the_dialects_own_reads_fail_with_sqlalchemys_errors(engine):
    with engine.connect() as connection:
        with pytest.raises(sa.exc.ProgrammingError, match="table not found"):
            connection.execute(sa.insert(Author).values(name="Ada"))
        with pytest.raises(sa.exc.ProgrammingError, match="namespace not found"):
            sa.inspect(connection).get_table_names(schema="missing")


def test_threads_add_objects_without_conflicts(library):
    def add(number):
        with orm.Session(library) as session, session.begin():
            session.add(Author(name=str(number)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(60)))
    with library.connect() as connection:
        assert connection.scalars(sa.select(Author.id).order_by("id")).all() == list(range(1, 61))


def test_a_lost_update_is_a_conflict(library):
    with orm.Session(library) as first, orm.Session(library) as second:
        first.add(Author(name="Ada"))
        first.commit()
        authors = first.get(Author, 1), second.get(Author, 1)
        for author in authors:
            author.name += "!"
        first.commit()
        with pytest.raises(sa.exc.OperationalError) as raised:
            second.commit()
    assert isinstance(raised.value.orig, colonnade.ConflictError)


def test_types_round_trip_as_parameters_and_as_literals(engine):
    values = {
        sa.Date(): date(1, 1, 1),
        sa.DateTime(timezone=True): datetime(2026, 1, 5, 8, tzinfo=UTC),
        sa.Enum("red", "green"): "green",
        sa.LargeBinary(): b"\x00\xff'",
        sa.Numeric(38, 10): Decimal("1234567890123456789012345678.0123456789"),
        sa.String(): "?'\\%s",
        sa.Time(): time(8, 30),
        sa.Uuid(): uuid.UUID(int=5),
    }
    columns = [sa.Column(f"c{at}", kind) for at, kind in enumerate(values)]
    table = sa.Table("t", sa.MetaData(), *columns)
    insert = table.insert().values(tuple(values.values()))
    with engine.begin() as connection:
        table.create(connection)
        connection.execute(insert)
        literal = insert.compile(engine, compile_kwargs={"literal_binds": True})
        connection.exec_driver_sql(str(literal))
        assert connection.execute(table.select()).all() == [tuple(values.values())] * 2


def test_a_table_of_families_is_reflected_with_its_row_key(engine):
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE pages (title, tags, views COUNTER)")
        connection.exec_driver_sql(
            "INSERT INTO pages VALUES ('/', 'title', 'Hi'), ('/', 'tags:a', 'x'), "
            "('/', 'views', '3')"
        )
    pages = sa.Table("pages", sa.MetaData(), autoload_with=engine)
    assert list(pages.primary_key.columns.keys()) == ["row"]
    with engine.connect() as connection:
        assert connection.execute(pages.select()).all() == [("/", "Hi", None, 3)]
        assert connection.execute(sa.select(pages.c.views, pages.c.title)).all() == [(3, "Hi")]
        assert connection.scalar(sa.select(pages.c.title)) == "Hi"


def test_a_url_chooses_a_namespace(engine, url):
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE NAMESPACE shop")
    shop = sa.create_engine(url + "&namespace=shop")
    pandas.DataFrame({"n": [1]}).to_sql("t", shop)
    assert sa.inspect(shop).get_table_names() == ["t"]
    assert sa.inspect(engine).get_table_names() == []
    with pytest.raises(sa.exc.CompileError, match=r"\?namespace=shop"):
        sa.select(sa.table("t", sa.column("n"), schema="shop")).compile(engine)
    shop.dispose()


@pytest.mark.parametrize(
    "url, words",
    [
        ("colonnade://", "colonnade:///RELATIVE/PATH"),
        ("colonnade://host:1/shop", "namespace=NAME"),
        ("colonnade://ada:secret@host:1", "has no user"),
        ("colonnade:///data?readonly=1", "no option 'readonly'"),
    ],
)
def test_a_wrong_url_is_refused(url, words):
    with pytest.raises(sa.exc.ArgumentError, match=words):
        sa.create_engine(url)


def test_a_pool_outlasts_a_restart_of_its_server(tmp_path):
    server = Server(tmp_path)
    engine = sa.create_engine(f"colonnade://{server.address}", pool_pre_ping=True)
    pandas.DataFrame({"n": [1]}).to_sql("t", engine)
    server.stop()
    with pytest.raises(sa.exc.OperationalError):
        engine.connect()
    server = Server(tmp_path, listen=server.address)
    assert len(pandas.read_sql_table("t", engine)) == 1
    engine.dispose()
    server.stop()
