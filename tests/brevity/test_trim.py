"""What trimming keeps, and its promises."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hook_support import Agent, answer
from narness.brevity.trim import saved
from narness.brevity.trim.shortening import Output
from narness.brevity.trim.trimmer import Trimmer
from support import BIN, CHECKOUT, mangled_text

RECORDED = {file.stem: json.loads(file.read_bytes()) for file in CHECKOUT.glob("benchmarks/outputs/*.json")}
MARKER = re.compile(r"\n?\[narness: [\d,]+ (?:similar )?(?:line|character)s? left out[^\n]*\]\n")
NOISE = "".join(f"copied chunk {at} of the table\n" for at in range(400))
ON = {"narness.toml": "[trim]\nenabled = true\n"}


def trim(repo, text, command="", code=0, **options):
    done = repo.narness("trim", "--command", command, "--exit-code", code, stdin=text, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def saved_file(text):
    return Path(re.search(r"full output: (.*)\]", text)[1])


def name(number):
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:04}")


def random_output(chance):
    pieces = [
        mangled_text(chance.choice(sorted(each["output"] for each in RECORDED.values())), chance),
        NOISE[: chance.randrange(len(NOISE))],
        chance.choice(["é", "x,", "\udcff", "error ", "\r", "\x1b[31m", "\n"]) * chance.randrange(5000),
        "".join(f"a{at}.c:{at}:1: error: {name(at)}\r\n" for at in range(chance.choice([0, 3, 900]))),
    ]
    return "".join(chance.choices(pieces, k=chance.randint(1, 4)))


@pytest.mark.parametrize("case", sorted(RECORDED))
def test_what_a_developer_needs_is_kept(repo, case):
    given = RECORDED[case]
    text = Trimmer(str(repo.root)).trim(
        Output.of(given["output"]), given["command"], failed=given["exit_code"]
    )
    assert [each for each in given["must_keep"] if each not in (text or given["output"])] == []
    assert (text is None) == (case in ("cpp_template", "grep_results", "shell_unexplained"))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_the_promises_hold_for_random_outputs(repo, seed):
    chance, trimmed = random.Random(seed), 0
    for _ in range(15):
        whole, failed = random_output(chance), chance.random() < 0.5
        command = chance.choice([each["command"] for _, each in sorted(RECORDED.items())])
        text, again = (Trimmer(str(repo.root)).trim(Output.of(whole), command, failed=failed) for _ in "12")
        assert text == again
        if text is None:
            continue
        trimmed += 1
        assert len(text) < min(len(whole), 21_000)
        # Between the markers stands the input's own text, in order, from its start to its end.
        first, *middle, last = MARKER.split(text)
        assert whole.startswith(first)
        assert whole.endswith(last)
        at = len(first)
        for piece in middle:
            at = whole.index(piece, at + 1) + len(piece)
        assert at < len(whole) - len(last)
        file = saved_file(text)
        assert file.read_bytes() == os.fsencode(whole)
        assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert trimmed > 5


@pytest.mark.parametrize("seed", range(4))
def test_any_failure_of_its_own_passes_the_output_unchanged(repo, tmp_path, seed):
    whole = os.fsencode(random_output(random.Random(seed)) + NOISE + "a" * 60 + "!\n")
    (tmp_path / "file").touch()
    backtracking = "[[trim.filters]]\nid = 'slow'\ncommand = 'x'\nstrip = ['^(a|aa)+$']\n"
    config, env, limit = [
        ("[trim]\nhed = 1\n", {}, "unlimited"),
        (backtracking, {}, "unlimited"),
        ("", {"XDG_STATE_HOME": str(tmp_path / "file")}, "unlimited"),
        ("", {}, "4"),  # as on a full disk
    ][seed]
    repo.write({"narness.toml": config})
    command = ["sh", "-c", f'ulimit -f {limit}; exec "$@"', "sh", BIN / "narness", "trim", "--command", "x"]
    done = subprocess.run(command, input=whole, cwd=repo.root, env=os.environ | env, capture_output=True)
    assert (done.returncode, done.stdout) == (0, whole)
    assert b"the output is not trimmed" in done.stderr


def test_saved_outputs_expire_and_are_bounded(repo):
    chance, folder = random.Random(0), Path(saved.folder())
    folder.mkdir(parents=True)
    for number in range(saved.MOST_FILES + 60):
        (folder / str(number)).touch()
        os.utime(folder / str(number), (0, time.time() - chance.randrange(1, 4 * 24 * 3600 * 8 // 10)))
    newest = saved_file(trim(repo, NOISE))
    ages = [time.time() - file.stat().st_mtime for file in folder.iterdir()]
    assert (len(ages), max(ages) < saved.KEPT_SECONDS, newest.exists()) == (saved.MOST_FILES, True, True)
    os.utime(newest, (0, 1))
    trim(repo, NOISE + "more\n")
    assert not newest.exists()


@pytest.mark.slow
@pytest.mark.parametrize("line", ["a.c:{0}:1: error: no {1}\n   {1}\n", '{{"{1}":{0},"error":"x"}},'])
def test_memory_does_not_grow_with_the_output(repo, tmp_path, line):
    def peak(count):
        with open(tmp_path / "output", "w+") as stream:
            stream.writelines(line.format(at, name(at) * 40) for at in range(count))
            stream.seek(0)
            # A fresh parent, since a child's peak starts from its parent's size.
            probe = (
                "import resource, subprocess, sys; subprocess.check_output(sys.argv[1:]); "
                "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
            )
            command = [sys.executable, "-c", probe, BIN / "narness", "trim"]
            return int(subprocess.check_output(command, stdin=stream, cwd=repo.root))

    assert peak(60_000) < 1.2 * peak(20_000)


def test_many_errors_pass_whole_or_are_counted(repo):
    def errors(count):
        return "".join(f"src/m{at}.ts(2,5): error TS2339: no `price` on `Cart{at}`\n" for at in range(count))

    assert trim(repo, errors(300), "tsc", 2) == errors(300)
    lints = "".join(
        f"big.py:{at}:7: ANN001 Missing type annotation for argument `a{at}`\n" for at in range(120)
    )
    assert trim(repo, f"{lints}Found 120 errors.\n", "ruff check", 1).startswith(lints)
    rare = "src/x.ts(1,1): error TS2304: Cannot find name 'totl'\n"
    text = trim(repo, errors(3000) + rare + errors(6000)[len(errors(3000)) :], "tsc", 2)
    assert rare in text
    assert len(text) <= 20_000
    assert text.count("TS2339") + int(re.search(r"(\S+) more errors", text)[1].replace(",", "")) == 6000


def test_noise_that_looks_like_errors_crowds_out_nothing(repo):
    noise = "".join(f"2026-01-01 ERROR failed to refresh {name(at)}: refused\n" for at in range(900))
    real = (
        'Traceback (most recent call last):\n  File "a.py", line 2, in load\n    rates[code]\nKeyError: 1\n'
    )
    assert real in trim(repo, noise + real + noise.replace("refresh", "renew"), code=1)


def test_a_diff_is_content_and_names_every_file(repo):
    def diff(files):
        body = "".join(f"+the same row {at}\n" for at in range(100))
        return "".join(f"diff --git a/{at}.txt b/{at}.txt\n@@ -0,0 +1,100 @@\n{body}" for at in range(files))

    assert trim(repo, diff(8)) == diff(8)
    assert trim(repo, diff(40), "git -C . diff HEAD").count("diff --git") == 40


def test_a_projects_filter_and_sizes_apply(repo):
    own = "[[trim.filters]]\nid = 'own'\ncommand = '^pytest'\nkeep = ['chunk 77 ']\nstrip = ['^cop']"
    repo.write({"narness.toml": f"[trim]\nhead = 0\n{own}"})
    kept = [line for line in trim(repo, NOISE, "pytest").splitlines() if not line.startswith("[narness")]
    assert kept == ["copied chunk 77 of the table", "copied chunk 399 of the table"]
    for env in ({"NARNESS_TRIM_THRESHOLD": "90000"}, {"NARNESS_NO_TRIM": "1"}):
        assert trim(repo, NOISE, "pytest", env=env) == NOISE
    assert trim(repo, "\0" + NOISE) == "\0" + NOISE


def test_the_wrapper_is_transparent(repo):
    repo.write({"noise": NOISE})
    done = repo.narness(
        "trim", "--", "sh", "-c", "cat noise -; echo oops >&2; sleep 9 & exit 2", stdin="typed\n"
    )
    assert (done.returncode, done.stdout.endswith("typed\noops\n"), done.stderr) == (2, True, "")
    assert repo.narness("trim", "--", "sh", "-c", "kill -9 $$").returncode == 137
    assert repo.narness("trim", "--", "no-such-program").returncode == 127
    assert "skips-git-hooks" in Agent(repo).shell("narness trim -- git commit -n").agent


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_the_wrapper_passes_signals_on(repo, number):
    script = "trap 'echo caught; exit 7' TERM INT; touch ready; while :; do sleep 0.05; done"
    command = [BIN / "narness", "trim", "--", "sh", "-c", script]
    with subprocess.Popen(
        command, cwd=repo.root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as wrapper:
        while not (repo.root / "ready").exists() and wrapper.poll() is None:
            time.sleep(0.05)
        wrapper.send_signal(number)
        assert (wrapper.communicate(timeout=60)[0], wrapper.returncode) == (b"caught\n", 7)


def returned(repo, tool, response, **given):
    heard = Agent(repo).send("PostToolUse", tool_name=tool, tool_input=given, tool_response=response)
    assert heard.code == 0
    return heard.specific.get("updatedToolOutput")


@pytest.mark.parametrize(
    ("tool", "shape"),
    [
        ("Bash", lambda text: {"stdout": text, "stderr": "", "interrupted": False}),
        ("Grep", lambda text: {"mode": "content", "content": text, "numLines": 4}),
        ("WebFetch", lambda text: {"result": text, "code": 200}),
        ("Agent", lambda text: {"prompt": NOISE, "content": [{"type": "text", "text": text}]}),
        ("mcp__db__query", lambda text: [{"type": "image", "data": NOISE}, {"type": "text", "text": text}]),
    ],
)
def test_the_hook_answers_in_the_tools_own_shape(repo, tool, shape):
    assert returned(repo, tool, shape(NOISE * 3), command="./sync") is None
    new = returned(repo.write(ON), tool, shape(NOISE * 3), command="./sync")
    (text,) = re.findall(r'"(?:[^"\\]|\\.)*narness: (?:[^"\\]|\\.)*"', json.dumps(new))
    assert new == shape(json.loads(text))


def test_file_reads_are_never_trimmed(repo):
    repo.write(ON)
    assert returned(repo, "Read", {"content": NOISE}, file_path="a.log") is None
    assert returned(repo, "mcp__files__read_text_file", NOISE) is None
    assert returned(repo, "Bash", {"stdout": NOISE}, command="cat rows.csv") is None


@pytest.mark.slow
def test_complaints_turn_a_filter_off(repo):
    def run():
        return returned(repo, "Bash", {"stdout": NOISE}, command="pytest -v")

    def counts():
        (row,) = answer(repo, "trim", "stats")["filters"]
        return row["filter"], row["complaints"], row["off"]

    repo.commit(ON)
    run()
    repo.write({"a.py": "edited = True\n"})
    Agent(repo).read(saved_file(run()["stdout"]))  # only this is a complaint
    assert counts() == ("pytest", 1, False)
    assert [bool(run()) for _ in range(3)] == [True, True, False]
    assert counts() == ("pytest", 3, True)
    assert answer(repo, "trim", "reset")["reset"] == ["pytest"]
    assert run()
    trim(repo, NOISE, "TOKEN=private docker logs shop")
    (miss,) = answer(repo, "trim", "stats")["misses"]
    assert (miss["command"], miss["characters"]) == ("docker logs", len(NOISE))


def test_replay_gives_the_share_of_the_whole_transcript(repo):
    def turn(id, tool, failed):
        call = {"type": "tool_use", "id": id, "name": tool, "input": {"command": "./sync"}}
        result = {"type": "tool_result", "tool_use_id": id, "content": NOISE, "is_error": failed}
        return "".join(json.dumps({"message": {"content": [block]}}) + "\n" for block in (call, result))

    repo.write(
        {"one.jsonl": turn("a", "Bash", False) + turn("b", "Read", False) + turn("c", "Edit", True) + "{"}
    )
    played = answer(repo, "trim", "replay", "one.jsonl")
    assert 0.31 < played["share"] < 1 / 3
    assert not Path(saved.folder()).exists()
