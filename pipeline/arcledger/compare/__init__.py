"""Setting two things side by side: agents and scorecards, or recordings."""
