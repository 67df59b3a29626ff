import asyncio
import os

import pytest

from support import BIN


@pytest.mark.slow
def test_the_tools_through_the_sdks_client(repo, tmp_path):
    from mcp import (
        Client,
        StdioServerParameters,
    )  # late, or every run would spend seconds collecting this file

    (tmp_path / "outside.md").write_text("Please utilize this.\n")
    (repo.root / "AGENTS.md").symlink_to(tmp_path / "outside.md")
    repo.commit({"pyproject.toml": "", "CLAUDE.md": "Please utilize it.\n"})
    repo.write({"a.py": "x = missing\n"})
    server = StdioServerParameters(
        command=str(BIN / "narness"), args=["mcp"], cwd=repo.root, env=dict(os.environ)
    )

    async def session():
        async with Client(server) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            assert {tool.name for tool in (await client.list_tools()).tools} == {
                *(
                    "check",
                    "list_rules",
                    "propose_rule",
                    "compress",
                    "list_instruction_files",
                    "measure_evals",
                )
            }
            report = await call("check", only=["lint"])
            assert (report["verdict"], report["results"][0]["findings"][0]["rule"]) == ("fail", "F821")
            await call("propose_rule", text="Log, never print", regex="print", bad="print(1)", good="log(1)")
            assert [rule["status"] for rule in (await call("list_rules"))["rules"]] == ["draft"]
            assert [each["path"] for each in (await call("list_instruction_files"))["files"]] == ["CLAUDE.md"]
            await call("compress", path="CLAUDE.md", dry_run=False)
            assert repo.read("CLAUDE.md") == "Please use it.\n"
            assert "takes no `staged`" in await call("check", staged=True)
            assert "no snapshot" in await call("measure_evals")
            for path in ("../outside.md", "AGENTS.md", str(tmp_path / "outside.md")):
                assert "outside the project" in await call("compress", path=path, dry_run=False)
                assert "outside the project" in await call("measure_evals", path=path)
                assert "outside the project" in await call("check", paths=[path])

    asyncio.run(session())
