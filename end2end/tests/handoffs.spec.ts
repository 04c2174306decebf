import { test } from "../support/agent.ts";
import { button, chooseAgent, expect, open, pick, rail, region } from "../support/visitor.ts";

test.use({ timezoneId: "Asia/Tokyo" });

test("a handoff is sent, its first receipt is rejected and its second is verified", async ({ page, agent, expectedErrors }) => {
  expectedErrors.push(/\/fn\/run/);
  await open(page, "assignments");
  await button(page, "New handoff").click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Receiver").first().selectOption(agent.name);
  await form.getByLabel("Task").fill("Write the release notes");
  await form.getByLabel("Acceptance criteria").fill("Lists every fix\n\nNames the version");
  await form.getByLabel("Deadline").fill("whenever");
  await form.getByLabel("Priority").selectOption("High");
  await button(form, "Send handoff").click();
  await expect(form.getByRole("alert")).toContainText("whenever");
  await form.getByLabel("Deadline").fill("tomorrow 9am");
  await button(form, "Send handoff").click();

  const [handoff, receipt] = [region(page, "Handoff"), region(page, "Receipt")];
  await expect(handoff.getByRole("rowheader")).toHaveText(["Lists every fix", "Names the version"]);
  await expect(handoff).toContainText(/Acknowledged.*Owner to builder.*, 09:00/);
  await expect(button(page, "Priority: High")).toBeVisible();

  await agent.step("echo Three fixes; exit");
  await expect(receipt).toContainText(/On time.*Three fixes/);
  await button(handoff, "Reject").click();
  await page.getByRole("dialog").getByLabel("Reason").fill("It names no version");
  await button(page, "Reject receipt").click();
  await expect(handoff).toContainText(/Acknowledged.*Owner rejected an earlier receipt: It names no version/);
  await expect(receipt).toBeHidden();

  await agent.step("echo Version 2 has three fixes; exit");
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.getByRole("link", { name: "Review receipt" }).click();
  await expect(receipt).toContainText("Version 2 has three fixes");
  await expect(rail(page)).toContainText("In review");
  await button(handoff, "Verify").click();
  await expect(handoff).toContainText(/Complete.*Verified by Owner/s);
  await expect(handoff.getByRole("list", { name: "Attempts" }).getByRole("listitem")).toHaveCount(2);
  await expect(rail(page)).toContainText("Done");
});

test("a dispatch with criteria is a handoff on its ticket, which is extended, reassigned and cancelled", async ({ page, api }) => {
  for (const name of ["scout", "ranger"]) await api("POST", "/agents", { name });
  await api("POST", "/tickets", { title: "Release" });
  await open(page, "tickets/ACME-1");
  await button(page, "Dispatch").click();
  const form = page.getByRole("dialog");
  await chooseAgent(page, "scout");
  await form.getByText("Criteria and deadline").click();
  await form.getByLabel("Acceptance criteria").fill("None is broken");
  await form.getByLabel("Deadline").fill("2h");
  await button(form, "Dispatch now").click();
  await expect(region(page, "Handoff")).toContainText("None is broken");

  const handoff = region(page, "Handoff");
  await button(handoff, "Extend").click();
  await form.getByLabel("Deadline").fill("tomorrow 5pm");
  await button(form, "Set deadline").click();
  await expect(region(page, "Activity")).toContainText(/moved the deadline.*, 17:00/);

  await pick(button(handoff, "Reassign"), "ranger");
  await expect(handoff).toContainText("Owner to ranger");

  await button(handoff, "Cancel").click();
  await button(form, "Cancel handoff").click();
  await expect(handoff).toContainText("Failed");
});
