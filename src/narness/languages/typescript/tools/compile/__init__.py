from narness.languages.typescript.tools.compile.missing import MissingFiles
from narness.languages.typescript.tools.compile.svelte import SvelteCheck
from narness.languages.typescript.tools.compile.tsc import Tsc, Tsgo, VueTsc

CHECKS = [VueTsc(), SvelteCheck(), Tsgo(), Tsc(), MissingFiles()]
