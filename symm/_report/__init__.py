"""Results as text, LaTeX, Markdown and plots."""
