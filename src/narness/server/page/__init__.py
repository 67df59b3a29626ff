"""The review page: HTML from the server, with no script and no build step."""
