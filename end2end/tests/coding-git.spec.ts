// Worktrees, checks and merges, in a real repository with no remote. The agent is a plain command.

import { type Workshop, workshop } from "../coding/workshop.ts";
import { type Json, test as base, expect } from "../support/caller.ts";

const test = base.extend<{ shop: Workshop }>({ shop: workshop });
const holding = (words: string) => expect.stringContaining(words) as unknown;

/** Runs each line of its prompt that starts with `sh: `, and gives the prompt as `$prompt`. */
const SHELL = ["sh", "-c", String.raw`prompt=$(cat); eval "$(printf '%s\n' "$prompt" | sed -n 's/^sh: //p')"`];

async function approve(shop: Workshop, key: string): Promise<void> {
  await shop.until(`/tickets/${key}`, { status: "inReview" });
  await shop.api("POST", `/tickets/${key}/review`, { accept: true });
}

test("approved work is merged, the person's own work stays, and what waited starts from the merged code", async ({ shop }) => {
  await shop.start(["--parallel", "2"], SHELL);
  shop.write("README.md", "Half a thought");
  const title = "--help $(touch injected) `id`";
  const steps = "sh: echo one >a.txt; git mv README.md 'read me.md'; printf '\\0' >blob; seq 3 >&2";
  const run = await shop.give([steps], {}, title);
  await shop.api("POST", "/tickets", { title: "Next", description: "sh: cat a.txt" });
  await shop.api("POST", "/tickets/ACME-1/links", { type: "blocks", target: "ACME-2" });
  const next = await shop.dispatch("ACME-2", { when: "ready" });

  await shop.until(run, { status: "completed", change: { branch: { name: "baton/ACME-1", base: "main", files: 3 } } });
  expect((await shop.api("GET", `${run}/diff`)).items).toMatchObject([
    { path: "a.txt", additions: 1, patch: "new file mode 100644\n@@ -0,0 +1 @@\n+one\n" },
    { path: "blob", binary: true },
    { path: "read me.md", old_path: "README.md" },
  ]);
  expect((await shop.transcript(run)).replaceAll("\n[output] ", "")).toContain("1\n2\n3\n");
  expect([shop.git("log", "-1", "--format=%s", "baton/ACME-1"), shop.git("status", "--porcelain")]).toEqual([`ACME-1: ${title}`, " M README.md"]);

  await approve(shop, "ACME-1");
  await shop.until("/inbox", { items: expect.arrayContaining([expect.objectContaining({ kind: "review", text: holding("is in the way") })]) });
  expect([shop.read("README.md"), (await shop.api("GET", next)).status]).toEqual(["Half a thought", "queued"]);

  shop.git("checkout", "README.md");
  shop.commit("other.txt", "Meanwhile\n");
  shop.write("other.txt", "Not yet committed");
  await approve(shop, "ACME-1");
  await shop.until(next, { status: "completed", result: "one" });
  expect([shop.read("a.txt"), shop.read("other.txt")]).toEqual(["one\n", "Not yet committed"]);
  expect([shop.worktrees(), shop.git("branch", "--list", "baton/ACME-1")]).toEqual([["ACME-2"], ""]);
});

test("a conflict goes back to the agent, and an approval waits for a runner that is away", async ({ shop }) => {
  await shop.start([], SHELL);
  await shop.give(['sh: if grep -q "^<<<<<<< " README.md; then echo "$prompt" >&2; echo Both >README.md; else echo Mine >README.md; fi']);
  await shop.until("/tickets/ACME-1", { status: "inReview" });
  shop.commit("README.md", "Theirs\n");
  shop.git("checkout", "-b", "elsewhere");
  await shop.stop();
  await approve(shop, "ACME-1");
  await shop.start([], SHELL);

  await shop.until("/assignments?ticket=ACME-1", { items: [{ trigger: "follow_up", status: "completed" }, {}] });
  expect(await shop.transcript(await shop.latestRun("ACME-1"))).toMatch(/conflicts with main[^]*stopped at conflicts[^]*README\.md/);
  await approve(shop, "ACME-1");
  await shop.until("/tickets/ACME-1", { status: "done" });
  expect([shop.git("show", "main:README.md"), shop.read("README.md")]).toEqual(["Both", "Theirs\n"]);
});

test("only the commit that was shown is merged, and a worktree with more in it stays", async ({ shop }) => {
  await shop.start([], SHELL);
  const { result, change } = await shop.until(await shop.give(["sh: echo one >a.txt; pwd"]), { status: "completed" });
  shop.git("-C", result as string, "mv", "a.txt", "later.txt");
  shop.git("-C", result as string, "commit", "-m", "Not reviewed");
  await approve(shop, "ACME-1");
  await shop.until("/tickets/ACME-1", { status: "done" });
  expect([shop.git("rev-parse", "main"), shop.worktrees()]).toEqual([((change as Json).branch as Json).commit, ["ACME-1"]]);
});

test("a failed check goes back to the agent so often, and its outcome stands apart from the agent's word", async ({ shop }) => {
  await shop.start(["--check", "touch litter; echo Looking; test -e fixed", "--check-retries", "1"], SHELL);
  const mended = await shop.give(['sh: echo one >a.txt; case $prompt in *"check"" failed"*Looking*) touch fixed ;; esac']);
  await shop.until(mended, { status: "completed", check: { passed: true, tries: 2 } });
  expect(shop.git("diff", "--name-only", "main", "baton/ACME-1")).toBe("a.txt\nfixed");

  const boastful = await shop.give(["sh: echo All checks pass"]);
  await shop.until(boastful, { status: "completed", result: "All checks pass", check: { passed: false, tries: 2, output: "Looking\n" } });
});

test("hooks that the agent writes do not run, and what cannot be committed is the next run's to put right", async ({ shop }) => {
  shop.git("config", "core.hooksPath", "hooks");
  await shop.start([], SHELL);
  const hook = "mkdir -p hooks; printf '#!/bin/sh\\nexit 1' >hooks/prepare-commit-msg; chmod +x hooks/*";
  const run = await shop.give([`sh: ${hook}; case $prompt in *"could not be"" committed"*) rm -rf app/.git ;; *) git init -q app; touch app/a; echo Scaffolded ;; esac`]);
  expect((await shop.until(run, { status: "failed" })).result).toMatch(/app\/ is a repository of its own[^]*Scaffolded/);
  await shop.until(await shop.dispatch("ACME-1"), { status: "completed" });
  expect(shop.git("diff", "--name-only", "main", "baton/ACME-1")).toBe("app/a\nhooks/prepare-commit-msg");
});

test("a worktree whose only work is ignored stays, and one with no work goes", async ({ shop }) => {
  shop.commit(".gitignore", "out\n");
  await shop.start([], SHELL);
  for (const step of ["mkdir out; touch out/report", "true", "true"]) await shop.until(await shop.give([`sh: ${step}`]), { status: "completed" });
  expect(shop.worktrees()).toEqual(["ACME-1", "ACME-3"]);
});

test("a run that fails does not settle a conflict that has no markers", async ({ shop }) => {
  await shop.start([], SHELL);
  await shop.until(await shop.give([String.raw`sh: test ! -e blob && printf '\0mine' >blob`]), { status: "completed" });
  shop.commit("blob", "\0theirs");
  const before = shop.git("rev-parse", "baton/ACME-1");
  await shop.until(await shop.dispatch("ACME-1"), { status: "failed" });
  expect(shop.git("rev-parse", "baton/ACME-1")).toBe(before);
});

test("a commit that holds a secret of the runner's is not pushed", async ({ shop, server }) => {
  server.settings.MODEL_API_KEY = "sk-a-key-of-the-runners";
  shop.git("clone", "--bare", ".", "../origin");
  shop.git("remote", "add", "origin", `${shop.folder}/origin`);
  await shop.start(["--push"], SHELL);
  await shop.until(await shop.give(["sh: echo $MODEL_API_KEY >settings"]), { status: "failed", result: holding("one of the runner's secrets") });
  expect(shop.git("ls-remote", "origin", "baton/*")).toBe("");
});
