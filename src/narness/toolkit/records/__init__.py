"""The record of what each test used, from which a later run leaves out the tests that nothing affects."""
