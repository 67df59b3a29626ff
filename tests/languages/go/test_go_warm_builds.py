"""What go builds again, as told by a program that it calls for each of its tools."""

import pytest

pytestmark = [pytest.mark.needs("go"), pytest.mark.slow]

LOGGER = '#!/bin/sh\necho "${1##*/} $TOOLEXEC_IMPORTPATH" >> "$BUILD_LOG"\nexec "$@"\n'


def test_a_second_run_compiles_nothing_and_only_the_changed_package_is_instrumented(
    shop, tmp_path, monkeypatch
):
    log, logger = tmp_path / "builds", tmp_path / "logger"
    logger.write_text(LOGGER)
    logger.chmod(0o755)
    monkeypatch.setenv("BUILD_LOG", str(log))
    monkeypatch.setenv("GOFLAGS", f"-toolexec={logger}")
    shop.write({"narness.toml": "[checkpoints.test-discipline]\nmutation = false\n"})  # mutants are new code
    shop.commit(
        {"price/price.go": shop.read("price/price.go").replace("\treturn", "\tgross = gross\n\treturn")}
    )
    shop.write(
        {
            "price/price.go": shop.read("price/price.go").replace("- 1", "+ 1 - 2"),
            "cart/cart_test.go": shop.read("cart/cart_test.go").replace("one item", "an item"),
        }
    )

    def built():
        log.write_text("")
        checked = shop.check("--moment", "commit", "--only", "lint,coverage,test-discipline", "--no-cache")
        assert "100% of changed lines covered" in checked.result("coverage")["reason"]
        return [line for line in log.read_text().splitlines() if "example.com" in line]

    first = built()
    assert "cover example.com/shop/price" in first
    assert not [line for line in first if line.startswith("cover example.com/shop/cart ")]
    assert {line.split()[0] for line in built()} == {"link"}
