"""How a language describes its tests to test discipline."""
