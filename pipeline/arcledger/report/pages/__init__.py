"""What each kind of page shows, as the values for its template."""
