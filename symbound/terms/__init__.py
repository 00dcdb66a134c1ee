"""The record of each built-in function and binder, and the shapes of terms."""
