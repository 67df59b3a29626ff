"""The words of narness that the tests of the clients look for."""

INTRODUCTION = "narness checks each edit"
APPLIED = "The edit was applied"
NOT_DONE = "narness: not done yet"
GAVE_UP = "narness let the agent stop after 3 blocks, but the gate is still red"
