"""The warehouse's format: numbered migrations, each applied once and recorded in the file."""

from pathlib import Path

import duckdb

from warehouse.errors import UserError

FILE_NAME = "warehouse.duckdb"
DRAFT_FOLDER = "warehouse.draft"
MIGRATIONS = Path(__file__).parent / "migrations"


def migrate(db: duckdb.DuckDBPyConnection, migrations: Path = MIGRATIONS) -> None:
    """Bring a new or older warehouse up to this version's format, all at once or not at all."""
    applied = format_of(db)
    pending = sorted(migrations.glob("*.sql"))[applied:]
    db.begin()
    db.execute("create schema if not exists meta")
    db.execute("create table if not exists meta.migrations (number integer, name varchar)")
    for number, script in enumerate(pending, start=applied + 1):
        db.execute(script.read_text(encoding="utf-8"))
        db.execute("insert into meta.migrations values (?, ?)", [number, script.stem])
    db.commit()


def format_of(db: duckdb.DuckDBPyConnection) -> int:
    """Return the number of migrations that the file has had."""
    if "meta.migrations" not in tables_in(db, "meta"):
        return 0
    return len(db.sql("from meta.migrations").fetchall())


def refuse_newer_format(db: duckdb.DuckDBPyConnection, path: Path) -> None:
    found, known = format_of(db), len(list(MIGRATIONS.glob("*.sql")))
    if found > known:
        raise UserError(
            f"this warehouse has format {found}, and this promptcause knows formats up to {known}.",
            where=path,
            fix="upgrade promptcause; the file is unchanged.",
        )


def tables_in(db: duckdb.DuckDBPyConnection, *schemas: str) -> list[str]:
    """Return the qualified names of the tables in some schemas, quoted only where they must be."""
    rows = db.sql(
        """
        select schema_name, if(
            regexp_full_match(table_name, '[a-z_]+'),
            table_name, '"' || replace(table_name, '"', '""') || '"'
        )
        from duckdb_tables() where database_name = current_database() order by all
        """
    ).fetchall()
    return [f"{schema}.{table}" for schema, table in rows if schema in schemas]


def raw_tables() -> dict[str, list[str]]:
    """Map each of our raw tables to its key. One with a key only grows; the rest are replaced."""
    query = """
        select 'raw.' || table_name, coalesce(key_columns, [])
        from duckdb_tables()
        left join (
            select table_oid, constraint_column_names as key_columns
            from duckdb_constraints() where constraint_type = 'PRIMARY KEY'
        ) using (table_oid)
        where schema_name = 'raw'
    """
    with duckdb.connect() as db:
        migrate(db)
        return dict(db.sql(query).fetchall())


def literal(text: object) -> str:
    """Quote text for the few places where SQL takes no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
