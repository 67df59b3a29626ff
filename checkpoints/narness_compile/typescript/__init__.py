from narness_compile.typescript.tsc import Tsc

CHECKS = [Tsc()]
