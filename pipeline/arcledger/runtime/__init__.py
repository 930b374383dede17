"""What any part needs: errors, atomic files, the terminal, caches and worker pools."""
