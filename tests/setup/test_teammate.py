"""A teammate who has installed nothing, and one who has another version."""

import hashlib
import json
import os
import shutil
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest

from doctor_support import doctor, script
from narness import __version__
from narness.setup import source
from narness.system.errors import Error
from narness.testing import BIN
from support import CHECKOUT, Repo
from typescript_support import INSTALLED, needs_node

LAUNCHER = ".narness/narness"
URL, COMMIT = "https://example.org/team/narness", "1" * 40
RULE = (
    '[[invariants]]\nid = "x"\nregex = "OOPS"\npaths = ["*.txt"]\nwhy = "it is a slip"\nfix = "remove it"\n'
)
WHEEL = f"narness-{__version__}-py3-none-any.whl"
# Builds a package that runs this checkout's code, so that uv installs it with no network.
BACKEND = f"""
import pathlib, zipfile

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(pathlib.Path(wheel_directory, {WHEEL!r}), "w") as wheel:
        wheel.writestr("borrowed.pth", {f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"!r})
        for name, text in {{
            "METADATA": "Metadata-Version: 2.1\\nName: narness\\nVersion: {__version__}\\n",
            "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
            "entry_points.txt": {metadata.distribution("narness").read_text("entry_points.txt")!r},
            "RECORD": "",
        }}.items():
            wheel.writestr("narness-{__version__}.dist-info/" + name, text)
    return {WHEEL!r}
"""
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


@pytest.fixture
def upstream(tmp_path):
    repo = Repo.create(tmp_path / "upstream")
    repo.commit({"backend.py": BACKEND, "pyproject.toml": PYPROJECT, ".gitignore": "__pycache__\n"})
    return repo


@pytest.fixture
def machine(tmp_path):
    """Makes the environment of somebody who has these programs, and no narness."""

    def make(name, *programs):
        folder = tmp_path / name / "programs"
        folder.mkdir(parents=True)
        shutil.copy(Path.home() / ".gitconfig", folder.parent)
        for program in ("git", *programs):
            (folder / Path(program).name).symlink_to(shutil.which(program))
        (folder / "python3").symlink_to(Path(sys.executable).resolve())
        unset = dict.fromkeys(name for name in os.environ if name.startswith(("UV_", "PIPX_", "VIRTUAL_ENV")))
        return unset | {"HOME": str(folder.parent), "PATH": f"{folder}:{os.defpath}", "UV_OFFLINE": "1"}

    return make


def run(repo, *command, code=0, **options):
    done = repo.run(*command, **options)
    assert done.returncode == code and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout + done.stderr


def init(repo, *flags, program=BIN / "narness", **options):
    return run(repo, program, "init", "--yes", "--agent", "claude", *flags, **options)


def commit(repo, name, text, **options):
    repo.write({name: text}).git("add", "-A")
    return run(repo, "git", "commit", "-m", "docs: change it", **options)


def about_versions(repo, **options):
    return [each for each in doctor(repo, **options) if each["rule"] == "team-version"]


def installed_from(tmp_path, origin, files=()):
    """A folder in which narness finds this record of its installer's."""
    record = tmp_path / "site/narness-1.dist-info"
    record.mkdir(parents=True, exist_ok=True)
    (record / "METADATA").write_text("Name: narness\nVersion: 1\n")
    (record / "direct_url.json").write_text(json.dumps(origin))
    (record / "RECORD").write_text("".join(f"{name},,\n" for name in files))
    return record.parent


@pytest.mark.slow
@pytest.mark.needs("uv")
def test_the_printed_command_gets_the_teams_version_and_no_other_init_moves_it(repo, upstream, machine):
    first, second = machine("first", "uv"), machine("second", "uv")
    pinned = f"git+{upstream.root.as_uri()}@{upstream.git('rev-parse', 'HEAD')}"
    run(repo, "uv", "tool", "install", f"git+{upstream.root.as_uri()}", env=first)
    repo.commit({"narness.toml": RULE, ".pre-commit-config.yaml": "repos: []\n"})
    repo.git("config", "core.hooksPath", ".githooks")
    init(repo, program=f"{first['HOME']}/.local/bin/narness", env=first)
    assert f"# source: {pinned}\n# version: {__version__}\n" in repo.read(LAUNCHER)
    assert str(upstream.root) not in repo.read(".github/workflows/narness.yml")
    repo.commit()
    newer = upstream.commit()

    said = commit(repo, "README.md", "Hello\n", env=second)
    assert "nothing was checked" in said
    run(repo, "sh", "-c", said.partition("run: ")[2].splitlines()[0], env=second)
    assert pinned in run(repo, LAUNCHER, "--version", "--source", env=second)  # though it is not on PATH
    assert "it is a slip" in commit(repo, "a.txt", "OOPS\n", env=second, code=1)
    repo.git("reset", "--hard")
    assert not about_versions(repo, env=second)

    run(repo, "uv", "tool", "install", "--force", f"git+{upstream.root.as_uri()}@{newer}", env=second)
    assert "Nothing to change" in init(repo, program=f"{second['HOME']}/.local/bin/narness", env=second)
    (found,) = about_versions(repo, env=second)
    assert newer in found["why"] and pinned in found["why"]
    assert "uv tool install" in found["fix"] and pinned in found["fix"]


@pytest.mark.slow
@pytest.mark.needs("uv")
@pytest.mark.parametrize("kind", ["git", "wheel", "wheel elsewhere"])
def test_the_launcher_installs_it_where_the_project_opts_in(repo, upstream, machine, kind):
    env, named = machine("mate", "uv"), f"git+{upstream.root.as_uri()}@{upstream.git('rev-parse', 'HEAD')}"
    home, gone = Path(env["HOME"]), upstream.root
    if kind != "git":
        gone = (repo if kind == "wheel" else upstream).root / WHEEL
        run(upstream, sys.executable, "-c", f"import backend; backend.build_wheel({str(gone.parent)!r})")
        digest = hashlib.sha256(gone.read_bytes()).hexdigest()
        named = f"./{WHEEL}" if kind == "wheel" else f"narness@{gone.as_uri()}#sha256={digest}"
    repo.commit({"narness.toml": f'{RULE}[install]\nsource = "{named}"\nauto = true\n'})
    repo.git("config", "core.hooksPath", ".githooks")
    init(repo, "--no-workflow")
    repo.commit()
    assert "uv tool install" in run(repo, LAUNCHER, "check", env=env | {"NARNESS_AUTO_INSTALL": "0"}, code=1)

    gone.rename(home / "away")
    assert "could not be installed" in run(repo, LAUNCHER, "hook", env=env, code=1)
    assert "not installed yet" in run(repo, LAUNCHER, "hook", env=env, code=1)
    (home / "away").rename(gone)

    script(repo, home / "programs/narness", "echo another version; exit 0")
    said = commit(repo, "a.txt", "OOPS\n", env=env, code=1)
    assert "Installing" in said and "it is a slip" in said
    assert repo.git("status", "--short") == "A  a.txt" and not (home / ".local/bin").exists()
    said = run(repo, LAUNCHER, "--version", "--source", env=env)
    assert "Installing" not in said and f"# source: {named}" in said and "narness/versions" in said
    assert not about_versions(repo, env=env)


RUNNERS = {
    "husky": ({".husky/pre-commit": "true\n"}, ["husky"]),
    "lefthook": ({"lefthook.yml": "colors: false\n"}, ["lefthook", "install"]),
    "simple-git-hooks": ({"package.json": '{"simple-git-hooks": {"pre-commit": "true"}}'}, []),
    "pre-commit": ({".pre-commit-config.yaml": "repos: []\n"}, []),
    "prek": ({".pre-commit-config.yaml": "repos: []\n"}, ["prek", "install", "-t", "pre-commit"]),
    "git": ({}, ["git", "config", "core.hooksPath", ".githooks"]),
}


@pytest.mark.slow
@needs_node
@pytest.mark.needs("pre-commit", "prek")
@pytest.mark.parametrize("runner", RUNNERS)
def test_no_runner_refuses_a_teammate_or_keeps_quiet(repo, tmp_path, machine, monkeypatch, runner):
    for folder in (INSTALLED / ".bin", *INSTALLED.glob("lefthook-*/bin")):
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    files, install = RUNNERS[runner]
    env = machine("mate", "node", "lefthook", "pre-commit", "prek")
    named = f"git+ssh://git@example.org/team/narness@{COMMIT}"
    repo.commit({**files, "narness.toml": f'[commit-msg]\nenabled = true\n[install]\nsource = "{named}"\n'})
    repo.git("init", "-q", "--bare", tmp_path / "remote")
    repo.git("remote", "add", "origin", tmp_path / "remote")
    if install:
        run(repo, *install)
    init(repo, "--no-workflow")
    advice = f"nothing was checked. To get the team's version, %s: pipx install --force '{named}'"
    advice %= "run" if shutil.which("pipx", path=env["PATH"]) else "install pipx, and run"
    assert commit(repo, "README.md", "Hello\n", env=env).count(advice) == 2  # the change, and its message
    assert advice in run(repo, "git", "push", "origin", "main", env=env)
    if runner in ("pre-commit", "prek"):  # as CI runs it
        assert advice in run(repo, runner, "run", "--all-files", env=env, code=1)
    repo.write({LAUNCHER: repo.read(LAUNCHER).replace("\nroot=", "\n# required: true\nroot=", 1)})
    assert advice in commit(repo, "README.md", "Again\n", env=env, code=1)


@pytest.mark.slow
def test_what_the_first_release_wrote_works_and_is_upgraded(repo, machine):
    env, stored = machine("mate"), CHECKOUT / "tests/stored/1/hooks"
    repo.commit({"narness.toml": RULE, LAUNCHER: "", ".githooks/pre-commit": ""})
    shutil.copy(stored / "launcher", repo.root / LAUNCHER)
    shutil.copy(stored / "pre-commit", repo.root / ".githooks")
    repo.commit()
    repo.git("config", "core.hooksPath", ".githooks")
    assert "it is a slip" in commit(repo, "a.txt", "OOPS\n", code=1)
    assert "out of date" in about_versions(repo)[0]["why"]
    init(repo.write({"a.txt": None}))
    assert f"git+{URL}@{COMMIT}" in repo.read(".github/workflows/narness.yml")
    assert f"git+{URL}@{COMMIT}" in commit(repo, "README.md", "Hello\n", env=env)
    assert "nothing was checked" in run(repo, LAUNCHER, "check", env=env | {"GIT_EXEC_PATH": "/"}, code=1)
    script(repo, ".venv/bin/narness", "exit 127")
    assert "narness is broken" in commit(repo, "README.md", "Again\n", env=env, code=1)

    # Whoever has a hook in .git once had narness.
    shutil.rmtree(repo.root / ".venv")
    repo.git("config", "--unset", "core.hooksPath")
    init(repo.write({"narness.toml": "[install]\nprivate = true\n"}))
    assert "nothing was checked" in commit(repo, "README.md", "Again\n", env=env, code=1)
    assert URL not in repo.read(".github/workflows/narness.yml")


@pytest.mark.slow
def test_windows_is_told_of_wsl_in_one_line(repo, tmp_path, machine):
    line, env = "narness needs WSL on Windows, so nothing was checked.\n", machine("mate")
    repo.git("config", "core.hooksPath", ".githooks")
    init(repo)
    script(repo, tmp_path / "mate/programs/uname", "echo MINGW64_NT-10.0-26100")
    assert run(repo, LAUNCHER, "hook", "--host", "claude", env=env, code=1) == line
    assert commit(repo, "README.md", "Hello\n", env=env).count(line) == 1

    absent = ["fcntl", "termios", "pty", "pwd", "grp", "resource"]
    windows = f"import sys; sys.platform = 'win32'; sys.modules.update(dict.fromkeys({absent}))"
    program = (sys.executable, "-c", f"{windows}; import narness.__main__")
    for command in ("init", "check", "pre-commit"):
        assert run(repo, *program, command, code=1) == line
    assert run(repo, *program, "pre-commit", env={"GIT_EXEC_PATH": "/"}) == line
    init(repo.write({"narness.toml": "[install]\nrequired = true\n"}))
    assert run(repo, *program, "pre-commit", env={"GIT_EXEC_PATH": "/"}, code=1) == line


def test_what_a_person_may_name(repo):
    def named(text):
        return source.find(repo.write({"narness.toml": f"[install]\nsource = {json.dumps(text)}\n"}).root)

    wheel = f"https://example.org/{WHEEL}#sha256=ab"
    for text, requirement, is_public in [
        (f"git+{URL}@{COMMIT}", f"git+{URL}@{COMMIT}", True),
        (f"git@example.org:a/b.git@{COMMIT}", f"git+ssh://git@example.org/a/b.git@{COMMIT}", False),
        (f"https://git.corp/a@{COMMIT}", f"git+https://git.corp/a@{COMMIT}", False),
        (f"git+file:///srv/narness@{COMMIT}", f"git+file:///srv/narness@{COMMIT}", False),
        (wheel, f"narness@{wheel}", False),
    ]:
        found = named(text)
        assert (found.requirement, found.is_public, bool(found)) == (requirement, is_public, is_public)
    for text, words in [
        (f"git+https://me:hunter2@example.org/a@{COMMIT}", "credentials"),
        (f"https://example.org/{WHEEL}?token=hunter2", "credentials"),
        (f"git+{URL}@main", "@COMMIT"),
        (f"git+{URL}'s@{COMMIT}", "not a source"),
        ("narness", "not a source"),
        (f"vendor/{WHEEL}", "does not exist"),
    ]:
        with pytest.raises(Error, match=words) as raised:
            named(text)
        assert "hunter2" not in str(raised.value)


@pytest.mark.slow
def test_a_clone_is_recorded_by_its_remote_if_that_has_the_same_code(repo, upstream, tmp_path, monkeypatch):
    head = upstream.commit({"src/a.py": "1\n"})
    upstream.git("remote", "add", "origin", "https://me:hunter2@example.org/team/narness")
    site = installed_from(tmp_path, {"url": upstream.root.as_uri(), "dir_info": {}}, ["a.py"])
    (site / "a.py").write_text("1\n")
    monkeypatch.syspath_prepend(site)
    unknown = source.Source(version=__version__)
    assert source.find(repo.root) == unknown  # since it is not pushed
    upstream.git("update-ref", "refs/remotes/origin/main", head)
    assert source.find(repo.root) == source.Source(URL, head, __version__, private=True)
    assert source.find(repo.write({"narness.toml": "[install]\nprivate = false\n"}).root).is_public
    upstream.write({"src/a.py": "2\n"})
    assert source.find(repo.root) == unknown
    upstream.git("update-ref", "refs/remotes/origin/main", upstream.commit())
    assert source.find(repo.root) == unknown  # since the clone has moved on


@pytest.mark.slow
def test_doctor_notices_that_pre_commit_installs_another_revision(repo):
    config = ".pre-commit-config.yaml"
    init(repo.write({"narness.toml": f'[install]\nsource = "git+{URL}@{COMMIT}"\n', config: "repos: []\n"}))
    repo.write({config: repo.read(config).replace(COMMIT, "v9")})
    assert any(each["where"] == config and "at v9" in each["why"] for each in about_versions(repo))


@pytest.mark.slow
def test_init_says_when_lefthook_would_hide_the_notice(repo):
    assert "is not told" in init(repo.write({"lefthook.yml": "output: [summary]\n"}), "--dry-run")
