// Settings for mail, and the links that it carries.

import { linkIn } from "../mailbox.ts";
import { expect, signIn } from "../visitor.ts";
import { type Scene, row } from "./scene.ts";
import { PASSWORD, member, signsIn } from "./settings.ts";

const at = "settings/mail";

/** A member who is signed in on the page, and has a new address in mind. */
async function mover(s: Scene) {
  const { user, route, isOut } = await member(s);
  await s.page.context().clearCookies();
  await signIn(s.page, user);
  return { user, email: `${s.next}@example.com`, rival: s.deletes(route, isOut) };
}

export const mail = [
  row("settings/mail.rs ChooseMail", "mail is chosen", {}, async (s) => {
    await s.api("PUT", "/me/mail", { choice: "soon" });
    const stays = () => expect(s.other("GET", "/me/mail")).resolves.toMatchObject({ choice: "never" });
    const rival = { does: () => s.other("PUT", "/me/mail", { choice: "never" }), stays };
    return { at, fill: { choice: "Only decisions" }, control: s.button("Save"), done: s.is("/me/mail", { choice: "decisions" }), rival };
  }),
  row("settings/mail.rs SendTestMail", "a test is sent", { alone: true }, (s) => {
    const sentTo = (name: string) => s.has("/mails", { kind: "test", to: `${name}@example.com` });
    return { at, control: s.button("Send me a test"), done: sentTo("owner"), rival: s.posts("/mails/test", {}, sentTo("other")) };
  }),
  row("settings/mail.rs change_address", "a new address is asked for", { alone: true }, async (s) => {
    const { user, email, rival } = await mover(s);
    return { at, fill: { email, password: user.password }, control: s.button("Change address"), done: () => s.mailbox.letter(email), rival };
  }),
  row("entry/account_links.rs confirm_address", "a new address is confirmed", { alone: true }, async (s) => {
    const { user, email, rival } = await mover(s);
    await s.page.request.post("/fn/change_address", { data: { email, password: user.password } });
    const link = linkIn(await s.mailbox.letter(email), "/confirm-address");
    return { at: link, control: s.button("Confirm"), done: signsIn(s.server, email, user.password), rival };
  }),
  row("entry/account_links.rs forgot_password", "a link for a password is asked for", { alone: true }, async (s) => {
    const { email } = (await member(s)).user;
    const done = () => s.mailbox.letter(email);
    return { at: "/forgot-password", fill: { email }, control: s.button("Send the link"), done, rival: { does: () => s.submit("forgot_password", { email }), stays: done } };
  }),
  row("entry/account_links.rs reset_password", "a forgotten password is replaced", { alone: true }, async (s) => {
    const { user, route, isOut } = await member(s);
    await s.submit("forgot_password", { email: user.email });
    const [link, done] = [linkIn(await s.mailbox.letter(user.email), "/reset-password"), signsIn(s.server, user.email, PASSWORD)];
    await s.page.context().clearCookies();
    return { at: link, fill: { password: PASSWORD }, control: s.button("Set password"), done, rival: s.deletes(route, isOut) };
  }),
];
