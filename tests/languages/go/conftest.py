import pytest

SHOP = {
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "price/price.go": "package price\n\nfunc Net(gross int) int {\n\treturn gross - 1\n}\n",
    "cart/cart.go": (
        'package cart\n\nimport "example.com/shop/price"\n\n'
        "func Total(gross int) int {\n\treturn price.Net(gross)\n}\n"
    ),
    "cart/cart_test.go": (
        'package cart\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {\n'
        '\tt.Run("one item", func(t *testing.T) {\n\t\tif got := Total(3); got != 2 {\n'
        '\t\t\tt.Errorf("got %d, want 2", got)\n\t\t}\n\t})\n}\n'
    ),
    "tax/tax.go": "package tax\n\nconst Rate = 20\n",
}


@pytest.fixture
def shop(repo, monkeypatch):
    """A committed module in which cart imports price, and only cart has tests."""
    monkeypatch.setenv("GOPROXY", "off")
    repo.commit(SHOP)
    return repo
