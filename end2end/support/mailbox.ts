// A real mail server on loopback. It insists on STARTTLS and a password, and takes mail only for example.com.

import { expect } from "@playwright/test";
import { script } from "./cluster.ts";
import { freePorts } from "./ports.ts";
import { Programs } from "./programs.ts";

export const SMTP_PASSWORD = "the-mail-password";

export interface Letter {
  Subject: string;
  Text: string;
  HTML: string;
  headers: Record<string, string[] | undefined>;
}

export class Mailbox {
  private readonly programs = new Programs();
  private readonly certificate = this.programs.certify();

  private constructor(
    private readonly smtp: string,
    private readonly web: string,
  ) {}

  static async open(): Promise<Mailbox> {
    const [smtp = "", web = ""] = await freePorts(2);
    const mailbox = new Mailbox(smtp, web);
    await mailbox.start();
    return mailbox;
  }

  /** What a server needs to send here. */
  get settings(): Record<string, string> {
    const url = `smtp://baton:${SMTP_PASSWORD}@localhost:${this.smtp}?tls=required`;
    return { BATON_SMTP_URL: url, BATON_MAIL_FROM: "baton@example.com", SSL_CERT_FILE: this.certificate };
  }

  /** After a `stop`, it comes back with the mail that it had. */
  async start(): Promise<void> {
    const options = `--smtp 127.0.0.1:${this.smtp} --listen 127.0.0.1:${this.web} --database mail.db --max 0
      --smtp-tls-cert certificate.pem --smtp-tls-key key.pem --smtp-require-starttls --smtp-allowed-recipients @example[.]com$
      --smtp-auth-file ${this.programs.write("passwords", `baton:${SMTP_PASSWORD}`)} --smtp-disable-rdns --disable-version-check --quiet`;
    await this.programs.start(this.web, await script("conda-program", "mailpit", "mailpit"), ...options.split(/\s+/));
  }

  stop(): Promise<void> {
    return this.programs.stop();
  }

  close(): Promise<void> {
    return this.programs.end();
  }

  /** Waits until an address has had exactly so many mails, and gives the newest. */
  async letter(to: string, count = 1): Promise<Letter> {
    const ids = async () => ((await this.read(`search?query=to:${encodeURIComponent(to)}`)) as { messages: { ID: string }[] }).messages;
    await expect.poll(ids, { message: `mails to ${to}`, timeout: 30_000 }).toHaveLength(count);
    const route = `message/${(await ids())[0]?.ID ?? ""}`;
    return { ...((await this.read(route)) as Letter), headers: (await this.read(`${route}/headers`)) as Letter["headers"] };
  }

  private async read(route: string): Promise<unknown> {
    return (await fetch(`http://127.0.0.1:${this.web}/api/v1/${route}`)).json();
  }
}

/** The mail's link that has this in its address. */
export function linkIn({ Text }: Letter, part: string): string {
  const link = Text.match(/http:\S+/g)?.find((it) => it.includes(part));
  if (!link) throw new Error(`No link has ${part} in:\n${Text}`);
  return link;
}
