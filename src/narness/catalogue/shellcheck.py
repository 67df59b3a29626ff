from narness.api import Tool

SHELLCHECK = Tool(
    id="shellcheck",
    checkpoint="lint",
    run=("shellcheck", "--format=gcc", "{files}"),
    format="gnu",
    paths=("*.sh", "*.bash"),
    fix="see the rule's page in ShellCheck's wiki",
    settings=(".shellcheckrc", "shellcheckrc"),
    install="conda install -c conda-forge shellcheck",
)
