// Run by scripts/bench, which serves the workspace `bench`. It prints figures and judges none.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { type APIRequestContext, expect, test } from "@playwright/test";
import { Gitea } from "../trackers/gitea.ts";

const { URL = "", TOKEN = "", EMAIL = "", PASSWORD = "", TICKETS = "", SERVER_PID = "", DURATION = "5" } = process.env;
const ROUNDS = 3;
/** Seconds. Gitea takes several for a list under load, and a short round would end with most of its requests uncounted. */
const SLOW_ROUND = 25;
const WORDS = "fix add remove test the billing search login export upload retry timeout error queue index worker case".split(" ");

/** Words that differ from one `seed` to the next. */
function text(seed: number, words: number): string {
  return Array.from({ length: words }, (_, n) => WORDS[((seed + 1) * (n + 3) ** 2 * 2654435761) % 4093 % WORDS.length]).join(" ");
}

/** Gitea has no bulk import, and its API would take a quarter of an hour. */
function seedGitea(database: string): void {
  const row = (n: number) => `(1, ${String(n)}, 1, '${text(n, 7)}', '${text(n, 28)}', ${String(n % 10 < 7)}, 0, 0, 0, 0, ${String(1.7e9 + n)}, ${String(1.7e9 + n)})`;
  const input = `
    INSERT INTO issue (repo_id, "index", poster_id, name, content, is_closed, is_pull, num_comments, milestone_id, priority, created_unix, updated_unix)
    VALUES ${Array.from({ length: Number(TICKETS) }, (_, n) => row(n + 1)).join(",")};
    INSERT INTO issue_index (group_id, max_index) VALUES (1, ${TICKETS});
    UPDATE repository SET num_issues = ${TICKETS}, num_closed_issues = (SELECT COUNT(*) FROM issue WHERE is_closed);
    ANALYZE;`;
  execFileSync("sqlite3", ["-bail", database], { input });
}

function megabytes(pid: unknown, field: "VmRSS" | "VmHWM"): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${String(pid)}/status`, "utf8"))?.[1]) / 1024;
}

/** Waits until a process takes no more processor time: the requests that wrk left behind must not weigh on the next figure. */
async function idle(pid: unknown): Promise<void> {
  const ticks = () => readFileSync(`/proc/${String(pid)}/stat`, "utf8").split(" ").slice(13, 15).reduce((sum, it) => sum + Number(it), 0);
  let before;
  do {
    before = ticks();
    await pause(300);
  } while (ticks() - before > 1);
}

interface Target {
  url: string;
  headers: Record<string, string>;
}

/** The lists that both offer: open and closed tickets, each in four orders. */
const LISTS = [
  ["open", "closed"].flatMap((state) => ["latest", "oldest", "recentupdate", "nearduedate"].map((sort) => `/acme/shop/issues?state=${state}&sort=${sort}`)),
  ["open", "done"].flatMap((status) => ["newest", "oldest", "updated", "due"].map((sort) => `/w/bench/tickets?layout=list&status=${status}&sort=${sort}`)),
] as const;

/** Several paths are asked in turn. In one, `%d` stands for a ticket's number, and each request takes another. */
function wrk({ url, headers }: Target, paths: string | string[], connections: number, body?: object, seconds = Number(DURATION)) {
  const script = test.info().outputPath("wrk.lua");
  writeFileSync(script, `
    local n, paths = 0, { ${[paths].flat().map((path) => `"${path}"`).join(", ")} }
    request = function()
      n = n + 1
      return wrk.format("${body ? "POST" : "GET"}", string.format(paths[1 + n % #paths], 1 + n * 7919 % ${TICKETS}), nil, ${body ? `[[${JSON.stringify(body)}]]` : "nil"})
    end
    done = function(run, latency)
      local failed = run.errors.connect + run.errors.read + run.errors.write + run.errors.timeout
      print(string.format('\\n{"rate": %f, "median": %f, "refused": %d, "failed": %d}',
        run.requests / run.duration * 1e6, latency:percentile(50) / 1e3, run.errors.status, failed))
    end`);
  const options = ["-t1", `-c${String(connections)}`, `-d${String(seconds)}s`, "--timeout", "30s", "-s", script];
  const printed = execFileSync("wrk", [...options, ...Object.entries(headers).flatMap((header) => ["-H", header.join(": ")]), url]);
  return JSON.parse(printed.toString().trim().split("\n").at(-1) ?? "") as Record<"rate" | "median" | "refused" | "failed", number>;
}

async function cookies(browser: APIRequestContext): Promise<Record<string, string>> {
  return { cookie: (await browser.storageState()).cookies.map(({ name, value }) => `${name}=${value}`).join("; ") };
}

test("Baton beside Gitea", async ({ playwright }) => {
  test.setTimeout(0);
  const gitea = new Gitea();
  try {
    await gitea.start(50, seedGitea);
    await pause(3000);
    const atRest = [megabytes(gitea.process?.pid, "VmRSS"), megabytes(SERVER_PID, "VmRSS")] as const;

    const [theirs, ours] = [await playwright.request.newContext(), await playwright.request.newContext()];
    await theirs.get(`${gitea.url}/user/login`);
    const _csrf = (await theirs.storageState()).cookies.find(({ name }) => name === "_csrf")?.value ?? "";
    await theirs.post(`${gitea.url}/user/login`, { form: { _csrf, user_name: "acme", password: gitea.password } });
    await ours.post(`${URL}/fn/sign_in`, { form: { email: EMAIL, password: PASSWORD } });
    // wrk takes a redirect to the sign-in page for a success.
    for (const [browser, page] of [[theirs, `${gitea.url}/acme/shop/issues`], [ours, `${URL}/w/bench/tickets`]] as const) {
      expect((await browser.get(page, { maxRedirects: 0 })).status()).toBe(200);
    }
    const api = (url: string, authorization: string) => ({ url, headers: { authorization, "content-type": "application/json" } });
    const pages = [{ url: gitea.url, headers: await cookies(theirs) }, { url: URL, headers: await cookies(ours) }] as const;
    const apis = [api(gitea.url, `token ${gitea.token}`), api(URL, `Bearer ${TOKEN}`)] as const;
    const [issues, tickets, title, body] = ["/api/v1/repos/acme/shop/issues", "/api/v1/workspaces/bench/tickets", text(1, 7), text(2, 80)];

    const print = (name: string, [peer, baton]: readonly number[], unit: string) => {
      if (!peer || !baton) throw new Error(`${name} has no figure`);
      const times = unit === "a second" ? baton / peer : peer / baton;
      console.log(`| ${name} | ${peer.toFixed(1)} ${unit} | ${baton.toFixed(1)} ${unit} | ${times.toFixed(1)} |`);
    };
    console.log("| Measure | Gitea | Baton | Times better |\n|---|--:|--:|--:|");
    for (const [name, targets, paths, connections, bodies] of [
      ["List page, HTML", pages, LISTS, 16],
      ["Ticket page, HTML", pages, ["/acme/shop/issues/%d", "/w/bench/tickets/BENCH-%d"], 16],
      ["List of 50, JSON", apis, [`${issues}?limit=50&type=issues`, `${tickets}?limit=50`], 16],
      ["One ticket, JSON", apis, [`${issues}/%d`, `${tickets}/BENCH-%d`], 16],
      ["Search for a common word", apis, [`${issues}?limit=50&type=issues&state=all&q=billing`, `${tickets}?q=billing`], 1],
      ["Create", apis, [issues, tickets], 16, [{ title, body }, { title, description: body }]],
    ] as const) {
      const figures: [number[], number[]] = [[], []];
      for (let round = 0; round < ROUNDS; round++) {
        for (const side of [0, 1] as const) {
          const seconds = side === 0 && name.startsWith("List") ? SLOW_ROUND : undefined;
          const { rate, median, refused, failed } = wrk(targets[side], paths[side], connections, bodies?.[side], seconds);
          expect.soft(refused + failed, `${name}: errors of ${targets[side].url}`).toBe(0);
          figures[side].push(connections === 1 ? median : rate);
          await idle(side === 0 ? gitea.process?.pid : SERVER_PID);
        }
      }
      print(name, figures.map((all) => all.sort((a, b) => a - b)[ROUNDS >> 1] ?? 0), connections === 1 ? "ms" : "a second");
    }
    print("Memory at rest", atRest, "MB");

    for (const [name, figures] of [
      ["pages", wrk(pages[1], "/w/bench/tickets", 4000)],
      ["creates", wrk(apis[1], tickets, 4000, { title, description: body })],
    ] as const) {
      console.log(`4,000 connections of ${name}: ${JSON.stringify(figures)}`);
    }
    console.log(`Baton's peak memory: ${megabytes(SERVER_PID, "VmHWM").toFixed(0)} MB`);
  } finally {
    await gitea.stop();
  }
});
