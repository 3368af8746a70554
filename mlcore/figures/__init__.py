"""A result in, a Plotly chart out."""
