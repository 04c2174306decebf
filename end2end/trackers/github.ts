// A stand-in for one GitHub repository, `acme/shop`. Each request and reply is checked against GitHub's OpenAPI description.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { type Asked, type Json, type Reply, StandIn, fetched } from "./stand-in.ts";

const REPOSITORY = "/repos/{owner}/{repo}";
/** Small, so that tests cross pages. */
const PAGE = 2;

const description = JSON.parse(readFileSync(fetched("github.json"), "utf8")) as Json;
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });

function at(node: unknown, ...path: string[]): unknown {
  return path.reduce((inner, name) => (inner as Json | undefined)?.[name], node);
}

/** With its references inlined, and OpenAPI's `nullable` as JSON Schema says it. */
function plain(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(plain);
  if (typeof node !== "object" || node === null) return node;
  const { $ref, nullable, ...rest } = node as Json;
  if (typeof $ref === "string") return plain(at(description, ...$ref.split("/").slice(1)));
  const kept = Object.entries(rest).filter(([name]) => !/^(examples?|x-.*)$/.test(name));
  const schema = Object.fromEntries(kept.map(([name, value]) => [name, plain(value)]));
  return nullable === true ? { anyOf: [{ type: "null" }, schema] } : schema;
}

/** The least value that a schema takes. */
function least(schema: unknown): unknown {
  const { type, anyOf, enum: among, required = [], properties } = schema as { required?: string[]; enum?: unknown[] } & Json;
  if (anyOf) return null;
  if (among) return among[0];
  if (type === "object") return Object.fromEntries(required.map((name) => [name, least(at(properties, name))]));
  return { string: "", integer: 0, boolean: false, array: [] }[type as string];
}

const blank = (name: string) => least(plain(at(description, "components", "schemas", name))) as Json;
const [ISSUE, COMMENT, USER] = [blank("issue"), blank("issue-comment"), { ...blank("simple-user"), login: "octo" }];
const PULL = { ...blank("pull-request-simple"), ...blank("pull-request") };
const operations = new Map<string, unknown>();

export class GitHub extends StandIn {
  readonly issues = new Map<number, Json>();
  readonly comments: Json[] = [];
  readonly pulls = new Map<number, Json>();
  /** The conclusions of every commit's check runs. Null is one that is under way. */
  checks: (string | null)[] = [];
  /** Where a list of comments ends, as GitHub's does near 30,000, and whether with a refusal. */
  commentLimit = { most: Infinity, refuses: false };
  /** The requests that count against the hourly limit, which a 304 does not. */
  counted = 0;
  private last = 0;

  add(fields: Json): Json {
    const number = ++this.last;
    const html_url = `https://github.example/acme/shop/issues/${String(number)}`;
    this.issues.set(number, { ...ISSUE, id: 9000 + number, number, html_url, state: "open", user: USER, created_at: this.now() });
    return this.edit(number, fields);
  }

  edit(number: number, fields: Json): Json {
    const issue = Object.assign(this.issues.get(number) ?? {}, fields, { updated_at: this.now() });
    return { ...issue };
  }

  comment(number: number, body: unknown): Json {
    const [issue_url, created_at] = [`${this.url}/repos/acme/shop/issues/${String(number)}`, this.edit(number, {}).updated_at];
    const comment = { ...COMMENT, id: 500 + this.comments.length, issue_url, body, user: USER, created_at, updated_at: created_at };
    this.comments.push(comment);
    return comment;
  }

  /** Makes a pull request, or changes it. Its time is the real one, as a connection's first look at them is. */
  pull(number: number, { branch = "a-branch", ...fields }: Json): Json {
    const end = (ref: unknown) => ({ ...(PULL.head as Json), ref, sha: "a".repeat(40), user: USER, repo: { ...blank("repository"), default_branch: "main" } });
    const [html_url, head, base] = [`${this.url}/acme/shop/pull/${String(number)}`, end(branch), end("main")];
    const fresh = { ...PULL, number, html_url, head, base, state: "open", user: USER, author_association: "MEMBER" };
    const pull = { ...(this.pulls.get(number) ?? fresh), ...fields, updated_at: new Date().toISOString() };
    this.pulls.set(number, pull);
    return pull;
  }

  merge(number: number): void {
    this.pull(number, { state: "closed", merged_at: new Date().toISOString() });
  }

  protected answer(asked: Asked): Reply {
    if (asked.headers.authorization !== `Bearer ${this.token}`) return { status: 401, body: { message: "Bad credentials" } };
    if (!asked.headers["user-agent"]) this.violations.push("no User-Agent");
    const rest = asked.url.pathname.replace(/^\/(repos\/acme\/shop|repositories\/7)/, "");
    const route = `${asked.method} ${rest.replace(/\/(issue|pull)s\/\d+/, "/$1s/{$1_number}").replace(/\w{40}/, "{ref}")}`;
    const number = Number(/\d+/.exec(rest)?.[0]);
    if (asked.method !== "GET") this.writes.push(asked.body);
    const reply = rest.startsWith("/issues") ? this.act(route.replace("/issues", ""), number, asked) : this.actOnCode(route, number, asked);

    const [method = "", path = ""] = route.split(" ");
    const operation = operations.get(route) ?? plain(at(description, "paths", REPOSITORY + path, method.toLowerCase()));
    operations.set(route, operation);
    const check = (value: unknown, ...place: string[]) => {
      const schema = at(operation, ...place, "content", "application/json", "schema") as Json | undefined;
      if (!schema || !ajv.validate(schema, value)) this.violations.push(`${route} ${place.join(" ")}: ${ajv.errorsText()}`);
    };
    if (method !== "GET") check(asked.body, "requestBody");
    if (reply.status !== 422) check(reply.body, "responses", String(reply.status));
    for (const [name, text] of asked.url.searchParams) {
      const schema = (at(operation, "parameters") as Json[]).find((known) => known.name === name)?.schema as Json | undefined;
      // The description leaves out the cursor that GitHub's own links carry.
      const fits = name === "after" || (schema && ajv.validate(schema, schema.type === "integer" ? Number(text) : text));
      if (!fits) this.violations.push(`${route}: ${name}=${text}`);
    }
    const etag = `W/"${createHash("sha256").update(JSON.stringify(reply)).digest("hex")}"`;
    if (method === "GET" && asked.headers["if-none-match"] === etag) return { status: 304, body: undefined };
    this.counted++;
    return { ...reply, headers: { ...reply.headers, etag } };
  }

  private act(route: string, number: number, { url, body }: Asked): Reply {
    if (number && !this.issues.has(number)) return { status: 410, body: { message: "This issue was deleted" } };
    switch (route) {
      case "GET ": {
        const state = url.searchParams.get("state") ?? "open";
        return this.page(url, "", [...this.issues.values()].filter((issue) => state === "all" || issue.state === state));
      }
      case "GET /comments":
        return this.page(url, "/comments", this.comments);
      case "POST ":
        return { status: 201, body: this.add(body) };
      case "PATCH /{issue_number}":
        return { status: 200, body: this.edit(number, body) };
      case "POST /{issue_number}/comments":
        return { status: 201, body: this.comment(number, body.body) };
      default:
        return { status: 200, body: this.issues.get(number) };
    }
  }

  private actOnCode(route: string, number: number, { url, body }: Asked): Reply {
    const found = (body: unknown) => ({ status: 200, body });
    switch (route) {
      case "GET ":
        return found({ ...blank("full-repository"), allow_merge_commit: false, allow_squash_merge: true });
      case "GET /pulls":
        return found([...this.pulls.values()].filter(({ state }) => ["all", state].includes(url.searchParams.get("state"))));
      case "POST /pulls":
        return { status: 201, body: this.pull(++this.last, { title: body.title, body: body.body, branch: body.head }) };
      case "PUT /pulls/{pull_number}/merge":
        this.merge(number);
        return found(blank("pull-request-merge-result"));
      case "GET /commits/{ref}/status":
        return found({ ...blank("combined-commit-status"), state: "pending" });
      case "GET /commits/{ref}/check-runs":
        return found({ total_count: this.checks.length, check_runs: this.checks.map((conclusion) => ({ ...blank("check-run"), conclusion })) });
      default:
        return found(this.pulls.get(number));
    }
  }

  private page(url: URL, path: string, all: Json[]): Reply {
    const time = (item: Json) => Date.parse(item.updated_at as string);
    const since = Date.parse(url.searchParams.get("since") ?? "2000");
    const place = (item: Json) => Date.parse(item[`${url.searchParams.get("sort") ?? "created"}_at`] as string);
    const sign = url.searchParams.get("direction") === "asc" ? 1 : -1;
    const found = all.filter((item) => time(item) >= since).sort((a, b) => sign * (place(a) - place(b)));
    const end = Number(url.searchParams.get("after")) + PAGE;
    if (path === "/comments" && !this.commentLimit.refuses) found.splice(this.commentLimit.most);
    if (path === "/comments" && end > this.commentLimit.most) return { status: 422, body: { message: "In order to keep the API fast for everyone, pagination is limited for this resource." } };
    const next = new URL(`/repositories/7/issues${path}${url.search}`, url);
    next.searchParams.set("after", String(end));
    return { status: 200, body: found.slice(end - PAGE, end), headers: end < found.length ? { link: `<${next.href}>; rel="next"` } : {} };
  }
}
