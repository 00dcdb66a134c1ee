"""What is done with a bound once it is found: its values, its rate, and solving it."""
