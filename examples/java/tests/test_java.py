import pytest

POM = """
    <project>
      <modelVersion>4.0.0</modelVersion>
      <groupId>com.example</groupId><artifactId>shop</artifactId><version>1</version>
      <properties><maven.compiler.release>11</maven.compiler.release></properties>
      <dependencies><dependency>
        <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version>
      </dependency></dependencies>
      <build><plugins>
        <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
      </plugins></build>
    </project>
"""
PRICE, TEST = "src/main/java/com/example/Price.java", "src/test/java/com/example/PriceTest.java"


def price(value="gross - 1", more=""):
    net = f"static int net(int gross) {{ return {value}; }}"
    return {PRICE: f"package com.example;\nclass Price {{\n{net}\n{more}}}\n"}


def suite(check="assertEquals(4, Price.net(5));", annotations="@Test"):
    imports = "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.*;\n"
    net = f"{annotations} void net() {{\n{check}\n}}"
    return {TEST: f"package com.example;\n{imports}class PriceTest {{\n{net}\n}}\n"}


@pytest.fixture
def shop(narness_repo):
    narness_repo.commit(
        {"pom.xml": POM, "narness.toml": "[checkpoints.coverage]\nchanged = 80\n", **price(), **suite()}
    )
    return narness_repo


def test_a_type_error_is_located(shop):
    assert shop.write(price('"four"')).check("--only", "compile").located == [(PRICE, 3, "javac")]


def test_a_failing_test_is_named(shop):
    checked = shop.write(price("gross")).check("--moment", "commit", "--only", "test")
    assert checked.located == [(TEST, 6, "test-failed")]
    assert "expected: <4> but was: <5>" in checked.findings[0]["why"]


def test_a_new_line_needs_a_test(shop):
    checked = shop.write(price(more="static int tax() { return 2; }\n")).check("--only", "test,coverage")
    assert (checked.located, checked.report["unchecked"]) == ([(PRICE, 4, "uncovered-lines")], [])


@pytest.mark.parametrize(
    ("change", "rules"),
    [
        (suite(annotations="@Test @Disabled"), ["test-disabled"]),
        (suite(annotations=""), ["test-disabled"]),
        (suite("assertTrue(true);"), ["test-hollow"]),
        (suite("assertTrue(Price.net(5) > 0);"), ["test-loosened"]),
        (suite('assertEquals(4, Price.net(5), "net");'), []),
        (suite(annotations="// narness: allow test-disabled -- slow\n@Test @Disabled"), []),
    ],
)
def test_the_diff_is_read(shop, change, rules):
    found = shop.write(change).check("--fast", "--only", "test-discipline").located
    assert [rule for _, _, rule in found] == rules


def test_replay_finds_a_failing_test_that_was_weakened(shop):
    shop.write(price("gross") | suite("assertTrue(Price.net(5) > 0);"))
    assert (TEST, 5, "failing-test-weakened") in shop.check("--only", "test-discipline").located
