import json
import os
import shutil
import socket
import sys

import pytest

from advisories import OFFLINE, RECORDS, configured, osv_database, serve

PYPROJECT = '[project]\nname = "shop"\nversion = "1"\n'
CRATE = {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": ""}
CRATES_IO = "registry+https://github.com/rust-lang/crates.io-index"
LEAK = "PYSEC-2020-1"

osv_scanner = pytest.mark.needs("osv-scanner")
slow = pytest.mark.slow


def tool(name, *marks):
    return pytest.param(name, marks=[pytest.mark.needs(name), *marks])


service = pytest.fixture(serve, autouse=True)


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def python(requirements, settings=OFFLINE, **tools):
    return {"pyproject.toml": PYPROJECT, "requirements.txt": requirements, **configured(settings, **tools)}


def packages(*entries, key="package"):
    """A TOML lock file. The names are on lines 2, 7, 12 and so on."""
    return "".join(
        f'[[{key}]]\nname = "{name}"\nversion = "{version}"\n{more}\n\n' for name, version, more in entries
    )


def cargo_lock(**versions):
    published = [(name, version, f'source = "{CRATES_IO}"') for name, version in versions.items()]
    return {"Cargo.lock": packages(*published, ("shop", "0.1.0", ""))}


def audit(repo, *args, **options):
    return repo.check("--only", "audit", *args, **options)


def outcome(checked):
    return checked.code, checked.result("audit")["status"]


@osv_scanner
@pytest.mark.slow
def test_a_finding_gives_the_package_the_advisory_the_fix_and_the_line(repo, service):
    repo.commit(python("safe==1.0\n"))
    repo.write({"requirements.txt": "safe==1.0\nLeaky_Pipe==2.9.0\ndoomed==3\n"})
    checked = audit(repo)
    assert outcome(checked) == (1, "failed")
    assert checked.located == [("requirements.txt", 2, LEAK), ("requirements.txt", 3, "PYSEC-2020-2")]
    leak, doom = checked.findings
    assert leak["why"] == "leaky-pipe 2.9.0: Leaks secrets (also GHSA-aaaa-bbbb-cccc)"
    assert "upgrade leaky-pipe to 2.10.0 or later" in leak["fix"]
    assert "replace doomed" in doom["fix"]

    repo.write({"requirements.txt": "safe==1.0\nleaky-pipe==2.10.0\n"})
    assert outcome(audit(repo)) == (0, "passed")
    assert service.requests == []


@slow
@osv_scanner
def test_only_what_the_change_brings_fails_and_it_can_be_waived(repo):
    repo.commit(python("leaky-pipe==1.0.0\n"))
    repo.write({"requirements.txt": "doomed==3\nleaky-pipe==1.1.0\n"})
    checked = audit(repo)
    assert checked.located == [("requirements.txt", 1, "PYSEC-2020-2")]
    assert checked.result("audit")["existing"] == 1

    waiver = '[[allow]]\nrule = "PYSEC-2020-2"\npath = "requirements.txt"\nreason = "it gets no input"\n'
    repo.write(configured(OFFLINE + waiver))
    assert outcome(audit(repo)) == (0, "passed")


@slow
@osv_scanner
def test_the_fast_form_reads_only_changed_lock_files(repo):
    repo.commit(python("doomed==3\n"))
    repo.write({"shop.py": "X = 1\n"})
    assert audit(repo, "--moment", "commit").result("audit")["reason"] == "no lock file changed"
    assert audit(repo).result("audit")["existing"] == 1

    repo.write({"uv.lock": packages(("leaky-pipe", "1.0.0", ""))})
    checked = audit(repo, "--moment", "commit")
    assert (checked.located, checked.result("audit")["existing"]) == ([("uv.lock", 2, LEAK)], 0)


@osv_scanner
@pytest.mark.slow
def test_every_python_lock_format(repo):
    leaky = ("leaky-pipe", "1.0.0", "")
    pipfile = {
        "_meta": {},
        "default": {"doomed": {"path": "."}},
        "develop": {"leaky-pipe": {"version": "==1.0.0"}},
    }
    windows = "\ufeff# Zo\u00eb's\r\n-r more.in\r\ndoomed>=1\r\n"
    windows += "leaky-pipe[x]==1.0.0 ; os_name == 'nt' \\\r\n --hash=a:0"
    repo.commit(
        {
            **python(windows.encode()),
            "more.in": "-e .\n-r requirements.txt\nleaky-pipe==2.0.0  # pinned\n",
            "uv.lock": packages(("doomed", "3", 'source = { editable = "." }'), leaky),
            "poetry.lock": packages(("doomed", "3", 'source = { type = "git", url = "x" }'), leaky),
            "pdm.lock": packages(("doomed", "3", 'path = "."'), leaky),
            "pylock.toml": packages(("doomed", "3", 'directory = { path = "." }'), leaky, key="packages"),
            "Pipfile.lock": json.dumps(pipfile, indent=4),
        }
    )
    checked = audit(repo, "--all")
    lines = {"Pipfile.lock": 9, "more.in": 3, "requirements.txt": 4}
    lines |= dict.fromkeys(["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"], 7)
    assert sorted(checked.located) == sorted((path, line, LEAK) for path, line in lines.items())
    fixes = {finding["path"]: finding["fix"] for finding in checked.findings}
    assert (
        fixes["uv.lock"] == "upgrade leaky-pipe to 1.2.0 or later: run `uv lock --upgrade-package leaky-pipe`"
    )
    assert "requirements.txt pins no published release: doomed" in json.dumps(checked.report)


@slow
@osv_scanner
def test_requirements_files_are_found_without_a_manifest_unless_excluded(repo):
    names = ["api/requirements/prod.txt", "dev-requirements.txt", "requirements-dev.txt"]
    repo.write(dict.fromkeys([*names, "app.py", "notes.txt", "fixtures/requirements.txt"], "doomed==3\n"))
    repo.write({"narness.toml": f'exclude = ["fixtures/**"]\n[checkpoints.audit]\n{OFFLINE}'})
    assert sorted(finding["path"] for finding in audit(repo, "--all").findings) == names


@slow
@osv_scanner
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("uv.lock", "[[package\n", "uv.lock is not valid TOML"),
        ("Pipfile.lock", '{"default": {"doomed": 3}}', "Pipfile.lock is not a Pipenv lock file"),
        ("requirements.txt", "safe==1\n<<<<<<< HEAD\n", "requirements.txt:2 is not a requirement"),
        ("requirements.txt", "doomed==3\n".encode("utf-16"), "requirements.txt is not UTF-8"),
    ],
)
def test_an_unreadable_lock_file_is_an_error(repo, name, content, cause):
    checked = audit(repo.write({**python("safe==1\n"), name: content}), "--all")
    assert outcome(checked) == (1, "error")
    assert cause in checked.result("audit")["reason"]


@slow
@osv_scanner
def test_ranges_alone_are_not_a_clean_audit(repo):
    checked = audit(repo.write(python("doomed>=1\n")), "--all")
    assert checked.result("audit")["status"] == "skipped"
    assert "no exact release" in checked.result("audit")["reason"]


@slow
@osv_scanner
def test_the_local_database_decides_and_no_cached_result_outlives_it(repo, tmp_path):
    database = tmp_path / "home/osv"
    repo.commit(python("doomed==3\n"))
    osv_database(database, RECORDS[:1])
    assert outcome(audit(repo, "--all")) == (0, "passed")
    osv_database(database)
    assert outcome(audit(repo, "--all")) == (1, "failed")
    osv_database(database, [])
    assert audit(repo, "--all").result("audit")["status"] == "skipped"
    (database / "osv-scanner/PyPI/all.zip").write_text("half a download")
    assert outcome(audit(repo, "--all")) == (1, "error")


@slow
@osv_scanner
def test_osv_scanners_own_ignore_list_holds(repo):
    ignored = {"osv-scanner.toml": '[[IgnoredVulns]]\nid = "PYSEC-2020-2"\n'}
    repo.write({**python("doomed==3\nleaky-pipe==1.0.0\n"), **ignored})
    assert audit(repo, "--all").located == [("requirements.txt", 2, LEAK)]


@slow
@pytest.mark.parametrize("name", [tool("osv-scanner"), tool("cargo-audit")])
def test_rust_offline(repo, service, tmp_path, name):
    repo.commit({**CRATE, **cargo_lock(leaky="1.2.0"), **configured(OFFLINE + "enabled = true\n", rust=name)})
    repo.write(cargo_lock(dusty="0.3.0", leaky="1.1.0"))
    checked = audit(repo)
    assert (checked.code, checked.result("audit")["tool"]) == (1, name)
    found = {finding["rule"]: finding for finding in checked.findings}
    assert {rule: (finding["line"], finding["severity"]) for rule, finding in found.items()} == {
        "RUSTSEC-2020-0001": (7, "error"),
        "RUSTSEC-2020-0002": (2, "warning"),
    }
    assert "cargo update -p leaky@1.1.0 --precise 1.2.0" in found["RUSTSEC-2020-0001"]["fix"]

    for database in ("osv", "rustsec"):
        shutil.rmtree(tmp_path / "home" / database)
    checked = audit(repo)
    assert outcome(checked) == (1, "error")
    assert "database" in checked.result("audit")["reason"]
    assert service.requests == []


@slow
@pytest.mark.needs("cargo-audit")
def test_cargo_audit_cannot_fetch_its_database(repo, tmp_path, closed_port):
    settings = f"""
        database = {{ url = "https://{closed_port}/db", path = "{tmp_path}/db", fetch = true, stale = false }}
        yanked = {{ enabled = false, update_index = false }}
    """
    repo.write({**CRATE, **cargo_lock(leaky="1.1.0"), **configured("", rust="cargo-audit")})
    result = audit(repo.write({".cargo/audit.toml": settings}), "--all").result("audit")
    assert result["status"] == "skipped"
    assert "couldn't fetch advisory database" in result["reason"]


@slow
@pytest.mark.needs("osv-scanner", "openssl")
@pytest.mark.skipif(sys.platform == "darwin", reason="Go ignores SSL_CERT_FILE on macOS")
def test_osv_scanner_online(repo, service, tmp_path):
    trust = {"SSL_CERT_FILE": str(service.answer_tunnels(tmp_path))}
    repo.write(python("safe==1\nleaky-pipe==2.9.0\n", ""))
    assert audit(repo, "--all", env=trust).located == [("requirements.txt", 2, LEAK)]

    service.status = 403
    result = audit(repo, "--all", "--no-cache", env=trust).result("audit")
    assert (result["status"], result["reason"].partition(":")[0]) == ("skipped", "the OSV service failed")


@osv_scanner
@pytest.mark.slow
def test_an_unreachable_service_is_a_skip_that_enabled_makes_an_error(repo):
    result = audit(repo.write(python("doomed==3\n", "")), "--all").result("audit")
    assert result["status"] == "skipped"
    assert "cannot reach" in result["reason"]
    assert outcome(audit(repo.write(configured("enabled = true\n")), "--all")) == (1, "error")


@slow
@pytest.mark.needs("pip-audit")
def test_pip_audit_stands_in_for_osv_scanner(repo, service, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    bare = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), str(tmp_path)])}
    pins = "leaky-pipe==2.10.0; os_name == 'posix'\nleaky-pipe==2.9.0; os_name == 'nt'\n"
    repo.write(python(pins, f'pip-audit-url = "{service.url}/v1/query"\n'))
    checked = audit(repo, "--all", env=bare)
    assert (checked.result("audit")["tool"], checked.located) == (
        "pip-audit",
        [("requirements.txt", 2, LEAK)],
    )
    assert "to 2.10.0 or later" in checked.findings[0]["fix"]

    service.status = 503
    result = audit(repo, "--all", "--no-cache", env=bare).result("audit")
    assert result["status"] == "skipped"
    assert "503" in result["reason"]

    service.requests.clear()
    result = audit(repo.write(configured()), "--all", env=bare).result("audit")
    assert (result["status"], service.requests) == ("skipped", [])
    assert "no local database" in result["reason"]


def test_a_database_folder_needs_offline(repo):
    done = repo.write(configured('osv-database = "db"\n')).narness("check", "--only", "audit")
    assert done.returncode == 1
    assert "need `offline = true`" in done.stderr


@osv_scanner
def test_the_fix_for_a_pre_release_is_a_later_one(repo):
    (finding,) = audit(repo.write(python("early==2.0b2\n"))).findings
    assert "upgrade early to 2.0rc1 or later" in finding["fix"]
