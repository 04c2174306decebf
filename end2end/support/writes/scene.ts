// What a row of the table of writes is made of, and what it has to work with.

import { type Locator, type Page, expect } from "@playwright/test";
import type { Mailbox } from "../mailbox.ts";
import type { Server } from "../server.ts";
import { button } from "../visitor.ts";

export type Json = Record<string, unknown>;
export type Thing = Json & Record<"id" | "key" | "name" | "token", string>;
/** Calls a REST route of the workspace, and fails unless it succeeds. */
export type Api = (method: string, route: string, body?: object) => Promise<Thing>;
export type Step = () => Promise<unknown>;

/** What a second editor does after the page has loaded, and the check that it still holds. */
export interface Rival {
  does: Step;
  stays: Step;
}

export interface Plan {
  /** A page of the workspace, or any address that has a slash at its start or a scheme. */
  at: string;
  /** What is clicked or done to bring the control into sight. */
  open?: (Locator | Step)[];
  /** Texts and choices for the control's form, by the names of its fields. */
  fill?: Record<string, string>;
  control: Locator;
  /** Takes the place of a click on the control, for a write that no click causes. */
  press?: Step;
  /** How a person tries again while waiting, if not by the same control. */
  again?: Step;
  /** Checks that the write was done, and only once. */
  done: Step;
  rival: Rival;
}

export interface Traits {
  /** The page sends it again by itself, and shows it meanwhile, so each press is an edit with a key of its own. */
  queued?: true;
  /** The control outlasts the change, so the page goes on reading. Any other is kept from learning that it is stale. */
  live?: true;
  /** Once it is sent, the control cannot be reached again, so there is no second press. */
  leaves?: true;
  /** No two trials can share a workspace or a loaded page. */
  alone?: true;
  /** How many requests one press makes, if not one. */
  requests?: number;
  /** A kind of event that records each try. */
  logsTries?: string;
}

export interface Row extends Traits {
  /** A file of `app/src` and the command, server function or upload that it sends, with a space between. */
  source: string;
  title: string;
  arrange: (scene: Scene) => Plan | Promise<Plan>;
}

export function row(source: string, title: string, traits: Traits, arrange: Row["arrange"]): Row {
  return { source, title, arrange, ...traits };
}

export interface Workspace {
  server: Server;
  mailbox: Mailbox;
  slug: string;
  /** As Owner, who is signed in on the page. */
  api: Api;
  /** As Other, who is an owner too. */
  other: Api;
  as: (token: string) => Api;
  /** Posts a form to a server function as Other. */
  submit: (endpoint: string, form: Record<string, string>) => Promise<void>;
}

/** A check comes after the write has been answered, so it waits only for what the server does in the background. */
const POLLING = { timeout: 3_000, intervals: [20, 100] };

let serial = 0;

/** A row's trials share a workspace, so each names its things anew: `name` is written to, and `next` stands beside it. */
export function sceneOf(page: Page, workspace: Workspace, defer: (cleanUp: () => unknown) => void) {
  const { api, other } = workspace;
  const [name, next, theirs] = ["mine", "next", "theirs"].map((word) => `${word}-${String(++serial)}x`) as [string, string, string];
  const dialog = page.getByRole("dialog");
  const read = (route: string) => api("GET", route);
  const items = async (route: string) => (await read(route)).items as Thing[];

  const is = (route: string, match: Json) => () => expect.poll(() => read(route), { ...POLLING, message: route }).toMatchObject(match);
  const has = (route: string, match: Json, count = 1) => {
    const like = expect.objectContaining(match) as { asymmetricMatch: (item: unknown) => boolean };
    const matching = async () => (await items(route)).filter((item) => like.asymmetricMatch(item));
    return () => expect.poll(matching, { ...POLLING, message: `${route} with ${JSON.stringify(match)}` }).toHaveLength(count);
  };
  const gone = (route: string) => () => expect(() => expect(read(route)).rejects.toThrow("not_found")).toPass(POLLING);

  return {
    ...workspace,
    ...{ page, dialog, name, next, theirs, defer, items, is, has, gone },
    lacks: (route: string, match: Json) => has(route, match, 0),
    button: (text: string | RegExp, within: Page | Locator = page) => button(within, text),
    option: (text: string | RegExp) => page.getByRole("listbox").getByRole("option", { name: text }),
    /** The item of a list that holds this text. */
    item: (text = name) => page.getByRole("main").getByRole("listitem").filter({ hasText: text }),

    ticket: (fields: Json = {}) => api("POST", "/tickets", { title: name, ...fields }),
    agent: async (agentName = name, fields: Json = {}) => {
      const agent = await api("POST", "/agents", { name: agentName, delivery: "pull", ...fields });
      return { ...agent, api: workspace.as(agent.token), route: `/agents/${agent.id}` };
    },
    /** Makes three things with the one called `name` in the middle, so that another takes its place in either order. */
    among: async <T>(make: (name: string) => Promise<T>) => {
      await make(`a-${next}`);
      const made = await make(name);
      await make(next);
      return made;
    },

    edits: (route: string, patch: Json, match = patch): Rival => ({ does: () => other("PATCH", route, patch), stays: is(route, match) }),
    deletes: (route: string, stays: Step = gone(route)): Rival => ({ does: () => other("DELETE", route), stays }),
    posts: (route: string, body: Json, stays: Step): Rival => ({ does: () => other("POST", route, body), stays }),
  };
}

export type Scene = ReturnType<typeof sceneOf>;
