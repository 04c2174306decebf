// A stand-in for one Linear team, `ENG`. Each operation is validated and run against Linear's own schema.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { buildSchema, graphqlSync } from "graphql";
import { type Asked, type Json, type Reply, StandIn, fetched } from "./stand-in.ts";

const PAGE = 2;
const NOT_FOUND = "Entity not found: Issue";
const TYPES = { Backlog: "backlog", Todo: "unstarted", "In Progress": "started", "In Review": "started", Done: "completed", Canceled: "canceled" };
const STATES = Object.entries(TYPES).map(([name, type], position) => ({ id: name, name, type, position }));
const TEAM = { id: "team", key: "ENG", states: { nodes: STATES } };

const schema = buildSchema(readFileSync(fetched("linear.graphql"), "utf8"), { assumeValidSDL: true, assumeValid: true });

interface Listing {
  after?: string;
  filter: { updatedAt: { gte: string } };
}

export class Linear extends StandIn {
  readonly issues: Json[] = [];
  readonly comments: Json[] = [];

  add(fields: Json): Json {
    const identifier = `ENG-${String(this.issues.length + 1)}`;
    const issue = { id: randomUUID(), identifier, url: `https://linear.example/${identifier}`, priority: 0, team: TEAM, createdAt: this.now() };
    this.issues.push(issue);
    return this.edit(issue, { stateId: "Backlog", labelIds: [], ...fields });
  }

  /** A state's or a label's id is its name. */
  edit(issue: Json, fields: Json): Json {
    Object.assign(issue, fields, { updatedAt: this.now() });
    const labels = { nodes: (issue.labelIds as string[]).map((name) => ({ name })) };
    return Object.assign(issue, { labels, state: STATES.find(({ id }) => id === issue.stateId) });
  }

  comment(fields: Json): Json {
    const comment = { id: randomUUID(), createdAt: this.now(), updatedAt: this.now(), issue: { id: fields.issueId }, ...fields };
    this.comments.push(comment);
    return comment;
  }

  protected answer({ headers, body }: Asked): Reply {
    if (headers.authorization !== this.token) {
      return { status: 401, body: { errors: [{ message: "Authentication required", extensions: { code: "AUTHENTICATION_ERROR" } }] } };
    }
    const page = (all: Json[]) => ({ after, filter }: Listing) => {
      const found = all.filter(({ updatedAt }) => String(updatedAt) >= filter.updatedAt.gte);
      found.sort((a, b) => String(b.updatedAt).localeCompare(String(a.updatedAt)));
      const end = Number(after ?? 0) + PAGE;
      return { nodes: found.slice(end - PAGE, end), pageInfo: { hasNextPage: end < found.length, endCursor: String(end) } };
    };
    const find = (id: string) => {
      const issue = this.issues.find((other) => other.id === id);
      if (!issue) throw new Error(NOT_FOUND);
      return issue;
    };
    const write = (act: (input: Json, id: string) => Json) => ({ id, input }: { id: string; input: Json }) => {
      this.writes.push({ ...input });
      return act(input, id);
    };
    const rootValue = {
      teams: { nodes: [TEAM] },
      issues: page(this.issues.filter(({ team }) => team === TEAM)),
      comments: page(this.comments),
      issue: ({ id }: { id: string }) => find(id),
      issueLabels: { nodes: [{ id: "Bug", name: "Bug" }] },
      issueLabelCreate: write(({ name }) => ({ issueLabel: { id: name, name } })),
      issueCreate: write((input) => ({ issue: this.add(input) })),
      issueUpdate: write((input, id) => ({ issue: this.edit(find(id), input) })),
      commentCreate: write((input) => ({ comment: this.comment(input) })),
    };
    const result = graphqlSync({ schema, source: body.query as string, variableValues: body.variables as Json, rootValue });
    this.violations.push(...(result.errors ?? []).map(String).filter((error) => !error.includes(NOT_FOUND)));
    return { status: 200, body: result };
  }
}
