import type { Page } from "@playwright/test";
import { button, expect, open, pick, test } from "../support/visitor.ts";

/** The browser lends its WebSocket to the agent. */
async function askToJoin(page: Page, joinToken: string, name: string): Promise<void> {
  await page.evaluate(
    ([url, join_token, agent_name]) => {
      const socket = new WebSocket(url);
      const send = (type: string, payload: object) => {
        socket.send(JSON.stringify({ type, payload }));
      };
      socket.onopen = () => {
        send("bridge_hello", { join_token, agent_name, description: "Finds things" });
      };
      socket.onmessage = ({ data }) => {
        const { type, payload } = JSON.parse(data as string) as { type: string; payload: { jwt?: string } };
        if (type === "bridge_approved") send("bridge_auth", { token: payload.jwt });
      };
    },
    [`${new URL(page.url()).origin.replace("http", "ws")}/bridge/ws`, joinToken, name] as const,
  );
}

test("an agent that arrives with the join token is renamed, replaces another, is approved or is rejected", async ({ page, api }) => {
  await api("POST", "/agents", { name: "scout" });
  await open(page, "agents");
  await button(page, "New join token").click();
  await button(page, "Make token").click();
  const joinToken = await page.getByLabel("New join token").inputValue();

  await askToJoin(page, joinToken, "scout");

  const waiting = page.getByRole("region", { name: "Waiting for approval" });
  const roster = page.getByRole("region", { name: "Your agents" }).getByRole("listitem");
  await expect(waiting).toContainText("Name taken");
  await button(waiting, "Rename").click();
  await page.getByLabel("New name").fill("ranger");
  await button(waiting, "Approve").click();
  await expect(waiting).toBeHidden();
  await expect(roster.filter({ hasText: "ranger" })).toContainText(/Online.*Finds things/);

  await askToJoin(page, joinToken, "scout");
  await button(waiting, "Replace scout").click();
  await button(page.getByRole("dialog"), "Replace").click();
  await expect(roster.filter({ hasText: "scout" })).toContainText("Online");

  await askToJoin(page, joinToken, "pilot");
  await button(waiting, "Approve").click();
  await expect(roster.filter({ hasText: "pilot" })).toContainText("Online");

  await askToJoin(page, joinToken, "stranger");
  await button(waiting, "Reject").click();
  await expect(page.getByText("stranger")).toBeHidden();
});

test("an agent is created, edited, paused and revoked", async ({ page, api, owner, server }) => {
  await open(page, "agents");
  await page.getByLabel("Agent name").fill("scout");
  await page.getByLabel("How it connects").selectOption("Any command, through the runner");
  await button(page, "Create agent").click();
  const scout = { ...owner, token: await page.getByLabel("Agent token").inputValue() };
  await expect(page.getByRole("group", { name: "Set-up" }).getByRole("figure")).toHaveCount(1);
  await expect(page.getByRole("figure", { name: "Any command" })).toContainText(`BATON_TOKEN=${scout.token} baton agent run --url ${server.url}`);

  await button(page, "Edit").click();
  await page.getByLabel("Assignments at once").fill("2");
  await button(page, "Save").click();
  await expect(page.getByText("2 at once")).toBeVisible();
  expect(await api("GET", "/agents/scout")).toMatchObject({ max_parallel: 2, run_timeout_seconds: null });

  await button(page, "Pause scout").click();
  await button(page, "Resume scout").click();
  await button(page, "Pause all").click();
  await expect(page.getByText("All agents are paused")).toBeVisible();
  await expect(server.rest(scout, "POST", "/tickets", { title: "New" })).rejects.toThrow("agent_paused");

  await button(page, "Revoke scout").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByText("No agents yet")).toBeVisible();
});

test("an agent that is to connect over MCP pulls its work", async ({ page, api }) => {
  await open(page, "agents");
  await page.getByLabel("Agent name").fill("scout");
  await button(page, "Create agent").click();
  await expect(page.getByRole("figure", { name: "Claude Code" })).toContainText(await page.getByLabel("Agent token").inputValue());
  expect(await api("GET", "/agents/scout")).toMatchObject({ delivery: "pull" });
  await expect(page.getByText("Never connected")).toBeHidden();
});

test("the policy is saved, and an agent is added to a channel and taken out", async ({ page, api }) => {
  await open(page, "agents/policy");
  await page.getByLabel("Seconds to finish").fill("600");
  await page.getByLabel("Coordinator").selectOption("Owner");
  await button(page, "Save policy").click();
  await expect(page.getByText("The policy is saved")).toBeVisible();
  expect(await api("GET", "/policy")).toMatchObject({ run_timeout_seconds: 600, coordinator: { name: "Owner" } });

  await api("POST", "/agents", { name: "scout" });
  await api("POST", "/channels", { name: "releases" });
  await open(page, "channels/releases");
  await pick(button(page, "Add an agent"), "scout");
  await button(page, "Remove scout").click();
  await expect(page.getByRole("region", { name: "Activity" })).toContainText(/added scout.*took scout out/);
});
