"""The parts of narness's manual that are made from the code. `python -m narness.manual` writes them."""
