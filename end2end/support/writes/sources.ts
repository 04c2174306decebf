// Finds, in the pages' source, every place that can write.

import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";

const ROOT = path.join(import.meta.dirname, "../../..");
const APP = path.join(ROOT, "app/src");

/** Those that read but are not named `read_…` or `preview_…`. Any other server function is taken to write. */
const READING = ["ways_in", "check_set_up_link", "account_email", "link_address", "verify_chain", "arrived", "test_connection"];

function files(): [string, string][] {
  const names = readdirSync(APP, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".rs"));
  return names.map((name) => [name, readFileSync(path.join(APP, name), "utf8").replace(/^\s*\/\/.*$/gm, "")]);
}

function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? "");
}

function functionsIn(code: string): string[] {
  return [...code.matchAll(/#\[server\b(?!\((?:default|flatten))(.*?)\bfn (\w+)/gs)].flatMap(([, attributes = "", name = ""]) => {
    const endpoint = /endpoint = "(\w+)"/.exec(attributes)?.[1] ?? name;
    return /^(read|preview)_/.test(name) || READING.includes(endpoint) ? [] : [endpoint];
  });
}

/** The endpoints of the server functions that write. */
export function writingFunctions(): string[] {
  return files().flatMap(([, code]) => functionsIn(code));
}

/** Each file with each command that it builds, writing server function that it has, and upload or form that it posts. */
export function writingSources(): string[] {
  const commands = captures(readFileSync(path.join(ROOT, "domain/src/command.rs"), "utf8"), /^\s+(\w+)\(\w+\) -> .*,$/gm);
  const built = new RegExp(String.raw`(?<!\w|\b[A-Z]\w*::|-> )(${commands.join("|")})(?: \{|\(|::\w+\()`, "g");
  const sources = files().flatMap(([file, code]) => {
    const uploads = /Request::(post|put|patch|delete)\(/.test(code) ? ["upload"] : [];
    const forms = captures(code, /action="(\/(?!fn\/)[^"]*)"/g);
    return [...captures(code, built), ...functionsIn(code), ...uploads, ...forms].map((name) => `${file} ${name}`);
  });
  return [...new Set(sources)].sort();
}
