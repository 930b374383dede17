"""Tables to HTML and pictures."""
