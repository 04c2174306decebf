// The router's own list of pages, so that a test of every page cannot miss a new one.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";

/** The routes to which none of these addresses belongs. */
export function routesWithout(addresses: string[]): string[] {
  const source = readFileSync(new URL("../../app/src/routes.rs", import.meta.url), "utf8");
  const routes: string[] = [];
  const parents: string[] = [];
  for (const [, end, parent, path = ""] of source.matchAll(/(<\/ParentRoute>)|<(Parent)?Route\s[^>]*?path!\("(.*?)"\)/g)) {
    if (end) parents.pop();
    else if (parent) parents.push(path);
    else routes.push(parents.join("") + path);
  }
  expect(routes.length + source.split("</ParentRoute>").length - 1).toBe(source.split("path!(").length - 1);

  // As in the router, an address belongs to the first route that matches it.
  const pattern = (route: string) => new RegExp(`^${route.replace(/:\w+/g, "[^/?]+").replace(/\*\w+/, ".*")}(\\?|$)`);
  const shown = addresses.map((address) => routes.find((route) => pattern(route).test(address)));
  return routes.filter((route) => !shown.includes(route));
}
