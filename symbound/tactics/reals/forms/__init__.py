"""The algebra of the search for inequalities: quotients, simple forms and roots."""
