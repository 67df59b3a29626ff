"""An abbreviation that the first release took keeps its meaning, though a newer flag starts alike."""

import json


def test_f_still_means_the_format_of_compress(repo):
    assert "files" in json.loads(repo.narness("compress", "--list", "--f", "json").stdout)


def test_p_still_means_the_port_of_serve(repo):
    done = repo.narness("serve", "--p", "none")
    assert (done.returncode, "argument --port: invalid int value" in done.stderr) == (1, True)


def test_a_longer_abbreviation_reaches_the_newer_flag(repo):
    assert "--from takes one FILE" in repo.narness("compress", "--list", "--fr", "short.md").stderr
