"""The README's first steps, as a new user takes them."""

import asyncio
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

SDK = Path(__file__).parents[1]
README = (SDK / "README.md").read_text(encoding="utf-8")


@pytest.fixture
async def run_example(workspace):
    """Runs the README's command with the test's server and Python."""
    processes = []

    async def run_example(token):
        command = re.search(r"^BATON_URL=.*", README, re.MULTILINE)[0]
        command = command.replace("http://127.0.0.1:3000", workspace.url).replace("…", token)
        settings, arguments = map(shlex.split, command.split(" python "))
        environment = os.environ | dict(setting.split("=", 1) for setting in settings)
        processes.append(
            await asyncio.create_subprocess_exec(
                sys.executable, *arguments, cwd=SDK.parents[1], env=environment, stderr=asyncio.subprocess.PIPE
            )
        )
        return processes[-1]

    yield run_example
    for process in processes:
        if process.returncode is None:
            process.kill()
            await process.wait()


async def test_the_readmes_steps_give_the_answer_that_it_promises(workspace, run_example):
    name = re.search(r"an agent named `(.+?)`", README)[1]
    process = await run_example((await workspace.call("POST", "/agents", name=name))["token"])
    assert b"Connected" in await asyncio.wait_for(process.stderr.readline(), 30)

    command = re.search(r"`(/assign .+?)`", README)[1]
    posted = await workspace.call("POST", f"/channels/{workspace.channel}/messages", content=command)
    ended = await workspace.ended(posted["assignment_id"])
    assert (ended["status"], ended["result"]) == ("completed", re.search(r"answers `(.+?)`", README)[1])
    assert "words.txt" in str(await workspace.call("GET", f"/channels/{workspace.channel}/timeline"))

    process.terminate()
    assert (await asyncio.wait_for(process.communicate(), 30))[1] == b""


@pytest.mark.parametrize(("token", "words"), [("", "Set BATON_URL"), ("…", "refused the token")], ids=["none", "wrong"])
async def test_a_bad_token_is_explained_in_one_line(run_example, token, words):
    process = await run_example(token)
    _, printed = await asyncio.wait_for(process.communicate(), 30)
    [line] = printed.decode().splitlines()
    assert (process.returncode, words in line) == (1, True)
