"""One reader for each standard report. A reader raises ValueError for a text that is no such report."""
