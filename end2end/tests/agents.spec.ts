import { button, expect, open, test } from "../support/visitor.ts";

test("an agent that arrives with the join token is approved, and comes online", async ({ page, api, server }) => {
  await api("POST", "/agents", { name: "scout" });
  await open(page, "agents");
  await button(page, "New join token").click();
  await button(page, "Make token").click();
  const joinToken = await page.getByLabel("New join token").inputValue();

  // The browser lends its WebSocket to the agent.
  await page.evaluate(
    ([url, join_token]) => {
      const socket = new WebSocket(url);
      const send = (type: string, payload: object) => {
        socket.send(JSON.stringify({ type, payload }));
      };
      socket.onopen = () => {
        send("bridge_hello", { join_token, agent_name: "scout", description: "Finds things" });
      };
      socket.onmessage = ({ data }) => {
        const { type, payload } = JSON.parse(data as string) as { type: string; payload: { jwt?: string } };
        if (type === "bridge_approved") send("bridge_auth", { token: payload.jwt });
      };
    },
    [`${server.url.replace("http", "ws")}/bridge/ws`, joinToken] as const,
  );

  const waiting = page.getByRole("region", { name: "Waiting for approval" });
  await expect(waiting).toContainText("Name taken");
  await button(waiting, "Rename").click();
  await page.getByLabel("New name").fill("ranger");
  await button(waiting, "Approve").click();
  await expect(waiting).toBeHidden();
  await expect(page.getByRole("listitem").filter({ hasText: "ranger" })).toContainText(/Online.*Finds things/);
});

test("an agent is created, edited, paused and revoked", async ({ page, api, owner, server }) => {
  await open(page, "agents");
  await page.getByLabel("Agent name").fill("scout");
  await button(page, "Create agent").click();
  const scout = { ...owner, token: await page.getByLabel("Agent token").inputValue() };
  await expect(page.getByRole("figure", { name: "Any command" })).toContainText(`--url ${server.url} --token ${scout.token}`);

  await button(page, "Edit").click();
  await page.getByLabel("Assignments at once").fill("2");
  await button(page, "Save").click();
  await expect(page.getByText("2 at once")).toBeVisible();
  expect(await api("GET", "/agents/scout")).toMatchObject({ max_parallel: 2, run_timeout_seconds: null });

  await button(page, "Pause all").click();
  await expect(page.getByText("All agents are paused")).toBeVisible();
  await expect(server.rest(scout, "POST", "/tickets", { title: "New" })).rejects.toThrow("agent_paused");

  await button(page, "Revoke scout").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByText("No agents yet")).toBeVisible();
});
