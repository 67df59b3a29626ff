def test_only_a_link_that_the_change_breaks_fails(narness_repo):
    narness_repo.commit(
        {"README.md": "[old](gone.md)\n[guide](docs/guide.md#top)\n", "docs/guide.md": "# Top\n"}
    )

    narness_repo.write({"docs/guide.md": "# Top\n[back](../README.md)\n"})
    checked = narness_repo.check("--only", "links")
    assert (checked.code, checked.result("links")["existing"]) == (0, 1)

    narness_repo.write({"docs/guide.md": None})
    checked = narness_repo.check("--only", "links")
    assert (checked.code, checked.located) == (1, [("README.md", 2, "broken-link")])
