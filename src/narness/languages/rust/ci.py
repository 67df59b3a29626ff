"""What a workflow needs to install Rust projects."""

from collections.abc import Iterable, Iterator

from narness.api import CiSteps, Project, ci_programs, in_every_clone


def installation(projects: Iterable[Project]) -> Iterator[CiSteps]:
    """rustup goes by the folder, so each workspace gets its own toolchain."""
    yield from ci_programs(["cargo install --locked cargo-llvm-cov"])
    for project in projects:
        is_pinned = in_every_clone(project, ["rust-toolchain.toml", "rust-toolchain"])
        commands = ["rustup toolchain install"] if is_pinned else []
        commands.append("rustup component add clippy rustfmt llvm-tools")
        if project.path("Cargo.lock") in project.tree.files:
            commands.append("cargo fetch --locked")
        yield CiSteps(commands, folder=project.root)
