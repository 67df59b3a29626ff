"""What shapes a build from outside the repository, found without starting a process."""

import os
from collections.abc import Iterable
from pathlib import Path

from narness.system.files import digest, read_bytes, stamp

BUILD_VARIABLES = ("CARGO", "RUST", "CLIPPY", "NEXTEST", "LLVM_", "CC", "CXX", "CFLAGS", "PKG_CONFIG")


def cargo_home() -> Path:
    return _home("CARGO_HOME", "~/.cargo")


def fingerprint(folder: Path, rustc: Path | None, lock: Path, outside: Iterable[Path]) -> object:
    rustup = _home("RUSTUP_HOME", "~/.rustup")
    settings = [cargo_home(), *(above / ".cargo" for above in (folder, *folder.parents))]
    files = [
        *([rustc] if rustc else []),
        rustup / "settings.toml",
        *sorted(rustup.glob("toolchains/*/bin/*")),
        *(each / name for each in settings for name in ("config", "config.toml")),
        *(file for each in outside for file in (each / "Cargo.toml", *sorted(each.glob("src/**/*")))),
    ]
    variables = sorted(item for item in os.environ.items() if item[0].startswith(BUILD_VARIABLES))
    return digest(list(map(stamp, files)), variables, lock.is_file() and read_bytes(lock))


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or os.path.expanduser(default))
