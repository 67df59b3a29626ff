// reads.cjs imports this, to learn whether it sees what Node imports.
