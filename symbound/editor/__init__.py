"""The language server: `server.py` talks to the editor, and `workbench.py` does the checking."""
