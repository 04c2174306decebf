// A stand-in for one GitHub repository, `acme/shop`. Each request and reply is checked against GitHub's OpenAPI description.

import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { type Asked, type Json, type Reply, StandIn, fetched } from "./stand-in.ts";

const ISSUES = "/repos/{owner}/{repo}/issues";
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
  const { type, anyOf, required = [], properties } = schema as { required?: string[] } & Json;
  if (anyOf) return null;
  if (type === "object") return Object.fromEntries(required.map((name) => [name, least(at(properties, name))]));
  return { string: "", integer: 0, boolean: false, array: [] }[type as string];
}

const blank = (name: string) => least(plain(at(description, "components", "schemas", name))) as Json;
const [ISSUE, COMMENT, USER] = [blank("issue"), blank("issue-comment"), { ...blank("simple-user"), login: "octo" }];
const operations = new Map<string, unknown>();

export class GitHub extends StandIn {
  readonly issues = new Map<number, Json>();
  readonly comments: Json[] = [];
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

  protected answer(asked: Asked): Reply {
    if (asked.headers.authorization !== `Bearer ${this.token}`) return { status: 401, body: { message: "Bad credentials" } };
    if (!asked.headers["user-agent"]) this.violations.push("no User-Agent");
    const rest = asked.url.pathname.replace(/^\/(repos\/acme\/shop|repositories\/7)\/issues/, "");
    const route = `${asked.method} ${rest.replace(/\d+/, "{issue_number}")}`;
    const reply = this.act(route, Number(/\d+/.exec(rest)?.[0]), asked);

    const [method = "", path = ""] = route.split(" ");
    const operation = operations.get(route) ?? plain(at(description, "paths", ISSUES + path, method.toLowerCase()));
    operations.set(route, operation);
    const check = (value: unknown, ...place: string[]) => {
      const schema = at(operation, ...place, "content", "application/json", "schema") as Json | undefined;
      if (!schema || !ajv.validate(schema, value)) this.violations.push(`${route} ${place.join(" ")}: ${ajv.errorsText()}`);
    };
    if (method !== "GET") check(asked.body, "requestBody");
    check(reply.body, "responses", String(reply.status));
    for (const [name, text] of asked.url.searchParams) {
      const schema = (at(operation, "parameters") as Json[]).find((known) => known.name === name)?.schema as Json | undefined;
      // The description leaves out the cursor that GitHub's own links carry.
      const fits = name === "after" || (schema && ajv.validate(schema, schema.type === "integer" ? Number(text) : text));
      if (!fits) this.violations.push(`${route}: ${name}=${text}`);
    }
    return reply;
  }

  private act(route: string, number: number, { url, body, method }: Asked): Reply {
    if (method !== "GET") this.writes.push(body);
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

  private page(url: URL, path: string, all: Json[]): Reply {
    const time = (item: Json) => Date.parse(item.updated_at as string);
    const since = Date.parse(url.searchParams.get("since") ?? "2000");
    const found = all.filter((item) => time(item) >= since).sort((a, b) => time(b) - time(a));
    const end = Number(url.searchParams.get("after")) + PAGE;
    const next = new URL(`/repositories/7/issues${path}${url.search}`, url);
    next.searchParams.set("after", String(end));
    return { status: 200, body: found.slice(end - PAGE, end), headers: end < found.length ? { link: `<${next.href}>; rel="next"` } : {} };
  }
}
