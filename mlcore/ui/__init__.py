"""The only part of mlcore that draws with Streamlit."""
