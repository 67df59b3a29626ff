from narness.languages.typescript.tools.compile.tsc import Tsc

CHECKS = [Tsc()]
