"""Where the running narness came from, by the record that its installer left (PEP 610)."""

import json
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from narness import __version__
from narness.setup import addresses
from narness.system.errors import Error
from narness.system.git import Repository

PACKAGE_FOLDERS = ("src", "checkpoints")


class Origin(NamedTuple):
    url: str = ""
    commit: str = ""
    version: str = __version__
    private: bool = False


def origin(root: Path) -> Origin:
    """It has no URL unless that gives the very code that is running."""
    with suppress(metadata.PackageNotFoundError, Error, OSError, ValueError):
        found = _origin(metadata.distribution("narness"), root)
        if addresses.is_plain(found.url):
            return found
    return Origin()


def _origin(package: metadata.Distribution, root: Path) -> Origin:
    record = json.loads(package.read_text("direct_url.json") or "{}")
    url, version = record.get("url", ""), record.get("vcs_info", {})
    if "subdirectory" in record:
        return Origin()
    if version.get("vcs") == "git":
        address = addresses.of_repository(url, root)
        return Origin(address, version.get("commit_id", ""), private=addresses.has_secret(url))
    if "dir_info" in record and (folder := addresses.local_path(url)):
        return _of_clone(folder, package)
    digest = record.get("archive_info", {}).get("hashes", {}).get("sha256")
    wheel = addresses.of_wheel(f"{url.partition('#')[0]}#sha256={digest}" if digest else url, root)
    return Origin(wheel) if addresses.wheel_version(wheel) else Origin()


def _of_clone(folder: Path, package: metadata.Distribution) -> Origin:
    """Nothing tells whether a clone's remote needs credentials, so it counts as private."""
    clone = Repository.find(folder) if (folder / ".git").exists() else None
    if not clone or clone.git("status", "--porcelain", "--", *PACKAGE_FOLDERS, "pyproject.toml").stdout:
        return Origin()
    holders = clone.git("for-each-ref", "--contains=HEAD", "--format=%(refname)", "refs/remotes").stdout
    remotes = sorted(clone.git("remote").stdout.split(), key=lambda name: name != "origin")
    remote = next((name for name in remotes if f"refs/remotes/{name}/" in holders), None)
    if not (remote and _is_copy_of(folder, package)):
        return Origin()
    # Not `git remote get-url`, which applies this person's `insteadOf`.
    address = clone.git("config", f"remote.{remote}.url").stdout.strip()
    return Origin(addresses.of_repository(address, folder), clone.resolve("HEAD") or "", private=True)


def _is_copy_of(folder: Path, package: metadata.Distribution) -> bool:
    """The clone may have moved on since it was installed. An editable install has no copies."""
    copies = (file for file in package.files or () if file.suffix == ".py" and file.parts[0] != "..")
    return all(
        any(
            (original := folder / top / file).is_file() and original.read_bytes() == file.read_binary()
            for top in PACKAGE_FOLDERS
        )
        for file in copies
    )
