import json

import pytest

from advisories import configured, serve

pytestmark = pytest.mark.slow
service = pytest.fixture(serve, autouse=True)

LEAK = "GHSA-dddd-eeee-ffff"
TARBALL = "https://registry.example/@acme/leaky/-/leaky-2.9.0.tgz"
GIT = "git+ssh://git@example.com/leaky.git#abc"


def npm_lock(**more):
    return json.dumps({"lockfileVersion": 3, **more}, indent=2)


# Each pins @acme/leaky 2.9.0 on the line given, beside look-alikes that are not the published release.
LOCKS = {
    "npm/package-lock.json": (
        11,
        npm_lock(
            packages={
                "": {"name": "@acme/leaky", "version": "1.0.0"},
                "node_modules/own": {"link": True},
                "node_modules/a/node_modules/alias": {
                    "name": "@acme/leaky",
                    "version": "2.9.0",
                    "resolved": TARBALL,
                },
                "node_modules/@acme/leaky": {"version": "1.0.0", "resolved": GIT},
            }
        ),
    ),
    "npm6/npm-shrinkwrap.json": (
        7,
        npm_lock(
            dependencies={"a": {"version": "1.0.0", "dependencies": {"@acme/leaky": {"version": "2.9.0"}}}}
        ),
    ),
    "pnpm9/pnpm-lock.yaml": (
        4,
        "lockfileVersion: '9.0'\npackages:\n  own@file:own: {}\n  '@acme/leaky@2.9.0': {}\n",
    ),
    "pnpm6/pnpm-lock.yaml": (2, "packages:\n  /@acme/leaky@2.9.0(react@18.0.0): {}\n"),
    "pnpm5/pnpm-lock.yaml": (2, "packages:\n  /@acme/leaky/2.9.0_react@18.0.0: {}\n"),
    "yarn1/yarn.lock": (
        3,
        '\ufeff# yarn lockfile v1\r\n\r\n"alias@npm:@acme/leaky@^2", "@acme/leaky@^2.1":\r\n'
        f'  version "2.9.0"\r\n  resolved "{TARBALL}#abc"\r\n"@acme/leaky@file:own":\r\n  version "1.0.0"',
    ),
    "yarn4/yarn.lock": (
        3,
        '__metadata:\n  version: 8\n"@acme/leaky@npm:^2":\n  resolution: "@acme/leaky@npm:2.9.0"\n'
        '"@acme/leaky@workspace:.":\n  version: 1.0.0\n  resolution: "@acme/leaky@workspace:."\n',
    ),
    "bun/bun.lock": (
        3,
        '{\n  "packages": {\n    "@acme/leaky": ["@acme/leaky@2.9.0", "", {}, ""],\n  }\n}\n',
    ),
}
GO_MOD = """
module example.com/shop

require example.com/safe v1.0.0
require (
    "example.com/leaky" v1.1.0 // indirect
    example.com/own v0.0.0
    example.com/swapped v1.0.0
)
replace example.com/own => ./own
replace example.com/swapped v1.0.0 => example.com/doomed v0.0.0-20200101000000-abcdefabcdef
"""


def audit(repo, *args, **options):
    return repo.check("--only", "audit", *args, **options)


def pinning(*versions):
    places = ("node_modules/@acme/leaky", "node_modules/a/node_modules/@acme/leaky")
    packages = {place: {"version": version} for place, version in zip(places, versions, strict=False)}
    return {"package.json": "{}", "package-lock.json": npm_lock(packages=packages)}


@pytest.mark.needs("osv-scanner")
def test_every_lock_file_of_javascript(repo):
    repo.commit({**configured(), **{f"{path.split('/')[0]}/package.json": "{}" for path in LOCKS}})
    repo.write({path: text.encode() for path, (_, text) in LOCKS.items()})
    checked = audit(repo)
    assert sorted(checked.located) == sorted((path, line, LEAK) for path, (line, _) in LOCKS.items())
    for finding in checked.findings:
        assert finding["why"] == "@acme/leaky 2.9.0: Leaks tokens"
        assert finding["fix"].startswith(
            f"upgrade @acme/leaky to 2.10.0 or later: run `{finding['path'][:3]}"
        )

    broken = [path for path in LOCKS if "bun" not in path]
    repo.write(dict.fromkeys(broken, "[oops"))
    assert [result["status"] for result in audit(repo, *broken).results("audit")] == ["error"] * len(broken)


@pytest.mark.needs("osv-scanner")
def test_go_mod_is_read_with_its_replacements(repo):
    repo.commit({**configured(), "go.mod": "module example.com/shop\n"})
    checked = audit(repo.write({"go.mod": GO_MOD}), "--moment", "commit")
    assert checked.located == [("go.mod", 5, "GO-2020-0001"), ("go.mod", 10, "GO-2020-0002")]
    assert "to 1.2.0 or later: run `go get example.com/leaky@v1.2.0`" in checked.findings[0]["fix"]

    repo.write({"go.mod": "module example.com/shop\nrequire example.com/leaky v1.2.0\n"})
    assert audit(repo).result("audit")["status"] == "passed"


@pytest.mark.needs("npm")
def test_npm_audit_asks_the_projects_registry_even_if_npm_is_set_to_offline(repo, service):
    settings = {**configured("", typescript="npm"), ".npmrc": f"registry={service.url}\noffline=true\n"}
    repo.write({**settings, **pinning("2.10.0", "2.9.0")})
    own = {"npm_config_registry": None, "NPM_CONFIG_REGISTRY": None}
    checked = audit(repo, "--all", env=own)
    assert checked.located == [("package-lock.json", 7, LEAK)]
    assert "upgrade @acme/leaky to 2.10.0 or later" in checked.findings[0]["fix"]

    service.status = 503
    result = audit(repo, "--all", "--no-cache", env=own).result("audit")
    assert (result["status"], "audit service failed" in result["reason"]) == ("skipped", True)

    result = audit(repo.write(configured(typescript="npm")), "--all", env=own).result("audit")
    assert (result["status"], "no local database" in result["reason"]) == ("skipped", True)
