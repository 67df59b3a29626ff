"""What each step of a `test` script is for."""

import re
from typing import Literal

from narness.languages.typescript.script import MANAGERS, OTHER_PACKAGES, Step

Role = Literal["idle", "checked", "checker", "runner", "unfit", "build"]

# It only prints, or hands over to packages that are projects of their own.
IDLE = re.compile(r"(echo|true|exit|turbo|nx|lerna|(c8|nyc) (report|check-coverage))( .*)?")
# Another checkpoint runs it.
CHECKED = re.compile(
    r"(eslint|oxlint|xo|standard|prettier|oxfmt|biome|svelte-check)( .*)?|(tsc|tsgo|vue-tsc) .*--noEmit.*"
)
CHECKER = re.compile(
    r"((semi|ts-)standard|[\w-]*lint(-cli2?)?|jshint|tsd|tstyche|attw|knip|cspell|flow check)( .*)?"
)
# It needs a browser, waits for a person, uses the network or rewrites what it should check.
UNFIT = re.compile(
    r"(karma|cypress|playwright|ng|wdio|testem|wtr|web-test-runner|nodemon|docker(-compose)?|curl|wget"
    r"|codecov|coveralls"
    r"|(p?npm|yarn|bun) (i|ci|install|add|audit|dlx|link|publish))( .*)?|.* --(watch\w*|fix|write)( .*)?"
)
RUNNER = re.compile(
    r"(?<![\w:./-])(?:_?mocha|ava|tape?|uvu|jasmine|karma|qunit|borp|cypress|(?:node|tsx)\b.* --test"
    r"|(?:bun|deno|ng|playwright|react-scripts|craco) test)(?![\w:.-])"
)
TEST_PROGRAM = re.compile(r"(node|tsx|ts-node|babel-node) (.*[ /._-])?(test|spec)s?\b.*")


def role(step: Step) -> Role:
    """Whatever is not known to leave the tree alone counts as a build."""
    line = " ".join([step.program, *step.words[1:]])
    if IDLE.fullmatch(line) or (step.program in MANAGERS and any(map(OTHER_PACKAGES.fullmatch, step.words))):
        return "idle"
    if CHECKED.fullmatch(line):
        return "checked"
    if UNFIT.fullmatch(line):
        return "unfit"
    if CHECKER.fullmatch(line):
        return "checker"
    return "runner" if RUNNER.match(line) or TEST_PROGRAM.fullmatch(line) else "build"


def runs_tests(step: Step) -> bool:
    return role(step) == "runner" or bool(RUNNER.search(" ".join(step.words)))


def rewrites(step: Step) -> bool:
    return not {"--fix", "--write", "-w", "--apply"}.isdisjoint(step.words)
