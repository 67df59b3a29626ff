from narness.languages.go.tools.gofmt import Gofmt
from narness.languages.go.tools.golangci_format import GolangciFormat

CHECKS = [GolangciFormat(), Gofmt()]
