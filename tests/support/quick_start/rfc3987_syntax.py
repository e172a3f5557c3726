"""Hides an optional grammar of jsonschema's, on which each Jupyter process would spend seconds."""

raise ImportError
