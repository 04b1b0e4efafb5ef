"""The project and its calls."""
