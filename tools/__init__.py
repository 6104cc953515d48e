"""Scripts that make the files in assets/. Run one from the project's root: `python -m tools.NAME`."""
