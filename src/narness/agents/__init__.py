"""What narness does inside an agent's host."""
