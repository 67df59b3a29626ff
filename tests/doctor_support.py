import json


def doctor(repo, **options):
    """The results of `narness doctor`, whose exit code and verdict must agree with them."""
    done = repo.narness("doctor", "--format", "json", **options)
    assert not done.stderr
    report = json.loads(done.stdout)
    failed = bool(problems(report["results"]))
    assert (report["version"], report["verdict"], done.returncode) == (
        1,
        "fail" if failed else "pass",
        failed,
    )
    assert all(each["fix"] for each in report["results"] if each["status"] in ("warning", "problem"))
    return report["results"]


def problems(results):
    return {(each["where"], each["rule"]): each for each in results if each["status"] == "problem"}


def script(repo, name, body):
    repo.write({name: f"#!/bin/sh\n{body}\n"})
    (repo.root / name).chmod(0o755)
