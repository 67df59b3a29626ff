from narness.model.project import Project


class RustProject(Project):
    language = "rust"
    suffixes = (".rs",)
    manifests = ("Cargo.toml",)
    lock_files = ("Cargo.lock",)
    comment_kinds = ("line_comment", "block_comment")
