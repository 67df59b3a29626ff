"""The client of a workspace server. With no link, nothing here runs."""
