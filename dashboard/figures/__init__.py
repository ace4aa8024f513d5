"""Figures as functions of tables, with no Streamlit in them."""
