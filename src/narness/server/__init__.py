"""`narness serve`: storage, review and sync for the rules and filters of a team."""
