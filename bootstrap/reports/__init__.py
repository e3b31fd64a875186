"""Renderers: Rich tables, Markdown, plots and HTML."""
