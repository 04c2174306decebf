// Starting a plan, and steering it.

import { type Scene, row } from "./scene.ts";

async function planned(s: Scene) {
  const [{ key }] = [await s.ticket(), await s.agent()];
  await s.ticket({ parent: key, assignee: s.name });
  return { ticket: key, at: `tickets/${key}/plan` };
}

async function started(s: Scene) {
  const { ticket, at } = await planned(s);
  const route = `/plans/${(await s.api("POST", "/plans", { ticket })).id}`;
  return { at, route, stopped: s.posts(`${route}/stop`, {}, s.is(route, { status: "stopped" })) };
}

export const plans = [
  row("plans/preview.rs RunPlan", "a plan is run", {}, async (s) => {
    const { ticket, at } = await planned(s);
    const withLimit = (max_parallel: number) => s.has(`/plans?ticket=${ticket}`, { max_parallel });
    const rival = s.posts("/plans", { ticket, max_parallel: 7 }, withLimit(7));
    return { at, fill: { parallel: "2" }, control: s.button("Run plan"), done: withLimit(2), rival };
  }),
  row("plans/running.rs SteerPlan", "a plan is paused", {}, async (s) => {
    const { at, route, stopped } = await started(s);
    return { at, control: s.button("Pause"), done: s.is(route, { status: "paused" }), rival: stopped };
  }),
  row("plans/running.rs SteerPlan", "a plan is stopped", {}, async (s) => {
    const { at, stopped } = await started(s);
    return { at, open: [s.button("Stop the plan")], control: s.button("Stop", s.dialog), done: stopped.stays, rival: stopped };
  }),
  row("plans/running.rs EditPlan", "a plan's limits are changed", {}, async (s) => {
    const { at, route } = await started(s);
    const rival = s.edits(route, { budget_cents: 500 }, { meter: { budget_cents: 500 } });
    return { at, open: [s.button("Limits")], fill: { parallel: "5" }, control: s.button("Save limits"), done: s.is(route, { max_parallel: 5 }), rival };
  }),
];
