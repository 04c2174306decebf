// What 100 streaming runs cost other requests, and whether a diff of 10,000 lines freezes its page.

import { setTimeout as sleep } from "node:timers/promises";
import { type Workshop, workshop } from "../coding/workshop.ts";
import { OPTIONS } from "../support/cluster.ts";
import { test as base, expect, hydrated } from "../support/visitor.ts";
import { cookieOf, medianOf, printRow, timed } from "./timing.ts";

const test = base.extend<{ shop: Workshop }>({ shop: workshop });
test.use({ serveOptions: [OPTIONS, { scope: "test" }] });

const [RUNS, LINES_A_SECOND, SECONDS] = [100, 20, 75];
/** One small process for each run, so that the machine's time goes to Baton. */
const STREAM = ["perl", "-e", `for (1..${String(LINES_A_SECOND * SECONDS)}) { print STDERR "Line $_ of a build that has much to say about it\\n"; select undef, undef, undef, ${String(1 / LINES_A_SECOND)} }`];

test("100 runs that stream", async ({ server, owner, api, shop }) => {
  const [cookie, bearer] = [await cookieOf(server.url, owner), { authorization: `Bearer ${owner.token}` }];
  const tickets = `${server.url}/api/v1/workspaces/acme/tickets`;
  for (let made = 0; made <= RUNS; made++) await api("POST", "/tickets", { title: "Some work" });
  const requests = {
    "A list, JSON": () => timed(tickets, bearer),
    "A ticket's page": () => timed(`${server.url}/w/acme/tickets/ACME-${String(RUNS + 1)}`, cookie),
    "A create": () => timed(tickets, bearer, "POST", { title: "Meanwhile" }),
  };
  const medians = async () => {
    const all = [];
    for (const request of Object.values(requests)) all.push(await medianOf(301, () => sleep(20).then(request)));
    return all;
  };
  await shop.start(["--parallel", String(RUNS)], STREAM);
  const atRest = await medians();

  const runs = [];
  for (let number = 1; number <= RUNS; number++) runs.push(await shop.dispatch(`ACME-${String(number)}`));
  for (const run of runs) await shop.until(run, { status: "running" });
  const loaded = await medians();
  expect((await api("GET", "/assignments?status=running&limit=200")).items).toHaveLength(RUNS);

  console.log("| Request | At rest, median ms | While they stream | Times |");
  for (const [place, name] of Object.keys(requests).entries()) {
    const [before = 0, during = 0] = [atRest[place], loaded[place]];
    printRow(name, before, during, during / before);
    expect.soft(during / before, name).toBeLessThanOrEqual(2);
  }
  for (const run of runs) {
    await shop.until(run, { status: "completed" }, 120_000);
    expect((await shop.transcript(run)).split("of a build")).toHaveLength(LINES_A_SECOND * SECONDS + 1);
  }
});

test("a diff of 10,000 lines", async ({ page, shop }) => {
  await shop.start([], ["sh", "-c", "seq -f '    let value_%g = compute(input, &settings).unwrap_or_default();' 10000 >long.rs"]);
  const run = await shop.give([]);
  await shop.until(run, { status: "completed" });
  await page.goto(`/w/acme${run}/diff`);
  await hydrated(page);
  const [whole, longestFrame] = await page.evaluate(async () => {
    const start = performance.now();
    document.querySelector<HTMLElement>(".changed-file > summary")?.click();
    let [last, longest] = [start, 0];
    for (let framesAfter = 0; framesAfter < 3; framesAfter += Number(Boolean(document.querySelector("[data-line='10000']")))) {
      await new Promise(requestAnimationFrame);
      [last, longest] = [performance.now(), Math.max(longest, performance.now() - last)];
    }
    return [last - start, longest] as const;
  });
  console.log("| From the click to the last line, ms | Longest frame, ms |");
  printRow(whole, longestFrame);
  expect(longestFrame).toBeLessThan(250);
});
