import pytest


def manifest(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


@pytest.fixture
def crate(repo):
    """A library with no Cargo.lock. Nothing is committed yet."""
    return repo.write({"Cargo.toml": manifest("shop"), ".gitignore": "/target\n"})


@pytest.fixture
def workspace(repo):
    """`till` depends on `price`, and `label` on neither. Cargo.lock is tracked."""
    root = """
        [workspace]
        members = ["crates/*"]
        resolver = "2"

        [workspace.dependencies]
        price = { path = "crates/price" }
    """
    repo.write(
        {
            ".gitignore": "/target\n",
            "Cargo.toml": root,
            "crates/price/Cargo.toml": manifest("price"),
            "crates/price/src/lib.rs": "pub fn net(gross: u32) -> u32 {\n    gross - 1\n}\n",
            "crates/till/Cargo.toml": manifest("till", "[dependencies]\nprice.workspace = true\n"),
            "crates/till/src/lib.rs": """
                pub fn total() -> u32 {
                    price::net(10)
                }

                #[test]
                fn totals() {
                    assert_eq!(total(), 9);
                }
            """,
            "crates/label/Cargo.toml": manifest("label"),
            "crates/label/src/lib.rs": '#[test]\nfn prints() {\n    assert_eq!(1.to_string(), "1");\n}\n',
        }
    )
    assert repo.run("cargo", "generate-lockfile").returncode == 0
    repo.commit()
    return repo
