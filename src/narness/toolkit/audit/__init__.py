"""Lock files, advisories and the tools that report them."""
