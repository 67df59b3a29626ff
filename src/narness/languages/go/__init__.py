"""Go. Every run loads this module, and only a run that meets Go loads the others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from narness.api import CiSteps, Project

if TYPE_CHECKING:
    from narness.api import AnyCheck


class GoLayout(Project):
    implementation = "narness.languages.go.project:GoProject"
    language = "go"
    suffixes = (".go",)
    manifests = ("go.mod",)
    workspace_files = ("go.work",)
    lock_files = ("go.sum",)
    inherited = (".golangci.*",)
    signs_of_use = manifests  # a module of tests needs no go.sum
    checker_settings = MappingProxyType({r"\.golangci\.(ya?ml|toml|json)": ""})
    other_checkers = MappingProxyType(
        {
            "format": "gofumpt|goimports|golines",
            "lint": "staticcheck|revive|golint|errcheck|gosec|ineffassign",
        }
    )
    check_commands = "golangci-lint|go (test|vet)"

    @dataclass(frozen=True)
    class Settings(Project.Settings):
        tags: tuple[str, ...] = ()  # build tags, for every check
        test_args: tuple[str, ...] = ()  # for `go test`, such as "-race"

    settings: Settings

    @classmethod
    def ci_installation(cls, projects: Mapping[Any, Sequence["AnyCheck"]]) -> Iterable[CiSteps]:
        from narness.languages.go import ci

        return ci.installation(projects)


LANGUAGE = GoLayout
