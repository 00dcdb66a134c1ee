"""Running a term on a finite model. `refuted` rests on this."""
