"""The criterion types, a criterion with its model, and their construction from user input."""
