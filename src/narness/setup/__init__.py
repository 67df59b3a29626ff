"""What `narness init` puts into a project, and how it takes that out again."""
