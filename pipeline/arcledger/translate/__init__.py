"""Writing out, as ordinary recordings and cards, the plays in a mapping's rows and in Duck's `benchmark.json`."""
