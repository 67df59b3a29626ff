from shop import price


def test_total():
    assert price.total([250, 749]) == 999
