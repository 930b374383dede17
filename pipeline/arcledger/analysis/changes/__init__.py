"""What moved between two states of the tables, and why. `finding` works it out, and `note` puts it in words."""
