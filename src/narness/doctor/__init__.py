"""`narness doctor`: can the gate do its work on this machine, and would its hooks fire?"""
