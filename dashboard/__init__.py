"""The Streamlit dashboard and its figures."""
