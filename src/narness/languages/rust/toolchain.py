"""What shapes a build from outside the repository, found without starting a process."""

import os
from pathlib import Path

from narness.api import digest, parse_toml, read_bytes, stamp

BUILD_VARIABLES = ("CARGO", "RUST", "CLIPPY", "NEXTEST", "LLVM_", "CC", "CXX", "CFLAGS", "PKG_CONFIG")


def cargo_home() -> Path:
    return _home("CARGO_HOME", "~/.cargo")


def fingerprint(folder: Path, rustc: Path | None, lock: Path) -> object:
    rustup = _home("RUSTUP_HOME", "~/.rustup")
    files = [
        *([rustc] if rustc else []),
        rustup / "settings.toml",
        *sorted(rustup.glob("toolchains/*/bin/*")),
        *_settings(folder),
    ]
    variables = sorted(item for item in os.environ.items() if item[0].startswith(BUILD_VARIABLES))
    return digest(list(map(stamp, files)), variables, lock.is_file() and read_bytes(lock))


def target_folder(folder: Path) -> Path | None:
    """Where cargo is told to build, if anywhere."""
    if given := os.environ.get("CARGO_TARGET_DIR") or os.environ.get("CARGO_BUILD_TARGET_DIR"):
        return (folder / given).resolve()
    for file in filter(Path.is_file, _settings(folder)):
        if given := parse_toml(read_bytes(file), str(file)).get("build", {}).get("target-dir"):
            return Path(file.parent.parent, given).resolve()
    return None


def _settings(folder: Path) -> list[Path]:
    """The nearest first."""
    places = [*(above / ".cargo" for above in (folder, *folder.parents)), cargo_home()]
    return [each / name for each in places for name in ("config", "config.toml")]


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or os.path.expanduser(default))
