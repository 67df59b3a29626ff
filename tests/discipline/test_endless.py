import pytest

LOOP = """
    import time

    def halvings(n):
        while n {}:
            n //= 2
            time.sleep(0.01)
        return n
"""
TEST = "from halving import halvings\n\n\ndef test_eight():\n    assert halvings(8) == 1\n"


@pytest.mark.slow
def test_the_test_of_a_mended_endless_loop_is_not_waited_for_on_the_old_source(repo):
    settings = "[checkpoints.test]\ntimeout = 100\n"
    repo.commit({"narness.toml": settings, "halving.py": LOOP.format("!= 1"), "test_halving.py": TEST})
    zero = "\n\ndef test_zero():\n    assert halvings(0) == 0\n"
    repo.write({"halving.py": LOOP.format("> 1"), "test_halving.py": TEST + zero})
    checked = repo.check("--only", "test-discipline")
    assert (checked.code, checked.findings) == (0, [])
    (replay,) = (each for each in checked.results("test-discipline") if each["tool"] == "replay")
    assert "timed out after" in replay["reason"]
    assert "after 100 s" not in replay["reason"]
