// A real `baton agent run`, whose command is a shell that the test feeds one line at a time.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { test as base } from "./visitor.ts";

interface Agent {
  name: string;
  /** Has the process of the current assignment run a line of shell, which can read the prompt with `<&3`. */
  step: (line: string) => Promise<unknown>;
}

export const test = base.extend<{ agent: Agent }>({
  agent: async ({ server, api }, use) => {
    const name = "builder";
    const { token } = await api("POST", "/agents", { name });
    const folder = await mkdtemp(path.join(tmpdir(), "baton-agent-"));
    const fifo = path.join(folder, "steps");
    execFileSync("mkfifo", [fifo]);
    // Held open at both ends, so that a line waits for its reader and the reader never sees an end.
    const steps = await open(fifo, "r+");

    const shell = ["sh", "-c", 'exec 3<&0; while read -r line; do eval "$line"; done < "$0"', fifo];
    const runner = server.spawn(["agent", "run", "--url", server.url, "--token", token as string, "--", ...shell]);
    await use({ name, step: (line) => steps.write(`${line}\n`) });

    if (runner.kill()) await once(runner, "exit");
    await steps.close();
    await rm(folder, { recursive: true });
  },
});
