"""Where things are: a work tree's root, and the person's own folders. Every hook call imports this."""

import os


def work_tree(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def project_root(folder: str) -> str:
    """Outside git, the folder itself."""
    real = os.path.realpath(folder)
    return work_tree(real) or real


def cache_home() -> str:
    """For what can be made again."""
    return _xdg("XDG_CACHE_HOME", "~/.cache")


def state_home() -> str:
    """For what cannot be made again, such as a session's base."""
    return _xdg("XDG_STATE_HOME", "~/.local/state")


def config_home() -> str:
    """For what the person chose."""
    return _xdg("XDG_CONFIG_HOME", "~/.config")


def config_dirs() -> list[str]:
    """For what an organisation chose."""
    given = [folder for folder in os.environ.get("XDG_CONFIG_DIRS", "").split(":") if os.path.isabs(folder)]
    return [os.path.join(folder, "narness") for folder in given or ["/etc/xdg"]]


def _xdg(variable: str, default: str) -> str:
    given = os.environ.get(variable, "")
    return os.path.join(given if os.path.isabs(given) else os.path.expanduser(default), "narness")
