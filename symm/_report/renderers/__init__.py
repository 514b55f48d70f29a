"""Renderers of whole documents, one for each output format."""
