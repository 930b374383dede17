"""Sources to the raw store."""
