"""The public functions and their result classes. Each validates its input, delegates and wraps the result."""
