"""A read-only SQL console, beside the warehouse's schema."""

import re
import tomllib
from pathlib import Path

import pandas as pd
import streamlit as st

from analysis.phrases import counted
from dashboard.data import Warehouse
from dashboard.labels import load_labels
from dashboard.markup import render
from dashboard.selection import when_chosen
from dashboard.widgets import failure, heading, html, note
from warehouse.console import LIMITS, Answer, ask
from warehouse.errors import ExplainedError

EXAMPLES: dict[str, str] = tomllib.loads(
    (Path(__file__).parents[1] / "example_queries.toml").read_text(encoding="utf-8")
)
_SCHEMA = """
    select schema_name, table_name, column_name, lower(data_type) as data_type
    from duckdb_columns()
    where database_name = current_database() and schema_name != 'meta'
    order by schema_name = 'raw', schema_name != 'results', schema_name, table_name, column_index
"""


def show(warehouse: Warehouse) -> None:
    heading("SQL", "Ask the warehouse anything, in DuckDB's SQL. Nothing here can change it.")
    console, schema = st.columns([3, 1], gap="large")
    with schema:
        _show_schema(warehouse)
    with console:
        sql = _edit_query(examples_for(warehouse))
        try:
            with st.spinner("Running the query"):
                answer = ask(warehouse.path, sql)
        except ExplainedError as error:
            failure(error.what, error.fix)
        else:
            _show_answer(answer)


def examples_for(warehouse: Warehouse) -> dict[str, str]:
    return {
        title: sql
        for title, sql in EXAMPLES.items()
        if all(map(warehouse.has, re.findall(r"\b(?:raw|marts|results)\.\w+", sql)))
    }


def _edit_query(examples: dict[str, str]) -> str:
    sql = st.query_params.get("sql", next(iter(examples.values()), "show all tables"))
    st.session_state["sql_text"] = sql
    st.session_state["sql_example"] = next((key for key in examples if examples[key] == sql), None)
    st.selectbox(
        "Start from an example",
        list(examples),
        key="sql_example",
        placeholder="Your own query",
        on_change=when_chosen(
            lambda: st.query_params.update(sql=examples.get(st.session_state["sql_example"], sql))
        ),
    )
    with st.form("sql", border=False):
        st.text_area("Query", key="sql_text", height=170)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button(
                "Run query",
                type="primary",
                on_click=lambda: st.query_params.update(sql=st.session_state["sql_text"]),
            )
            note(f"Or press Ctrl+Enter. A query may take {LIMITS.seconds:g} seconds.")
    return sql


def _show_answer(answer: Answer) -> None:
    summary = counted(answer.n_rows, "row")
    if not answer.is_complete:
        summary = f"Cut off after {summary}; promptcause sql gives them all"
    if len(answer.first_rows) < answer.n_rows:
        summary += f". The first {len(answer.first_rows):,} are shown"
    with st.container(horizontal=True, vertical_alignment="center"):
        html('<b role="status">{}</b>', summary)
        st.download_button("Download CSV", answer.csv, "query.csv", "text/csv", on_click="ignore")
    table = pd.DataFrame(answer.first_rows, columns=answer.columns)
    # Arrow has no type for a column of mixed values, or of integers beyond 64 bits.
    for name in table.columns[table.dtypes == "object"]:
        table[name] = table[name].map(str, na_action="ignore")
    st.dataframe(table, hide_index=True, key="sql_answer")


def _show_schema(warehouse: Warehouse) -> None:
    meanings = load_labels(warehouse).descriptions if warehouse.has("marts.dictionary") else {}
    columns = list(warehouse.query(_SCHEMA).itertuples())
    st.html(render("schema.html", columns=columns, meanings=meanings))
