pytest_plugins = ["narness.testing"]
