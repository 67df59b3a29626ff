"""What keeps an agent's context short. All of it is opt-in."""
