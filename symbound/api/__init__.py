"""One module for each command: its Python call and the object that it returns."""
