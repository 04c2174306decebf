/* global Response, URL */

/**
 * A `fetch` for the splitter's loader, which asks for all that it lacks of a part at once, the part's own module last.
 * `packs` has, under each such name, the file to download and where each module lies in it.
 */
export function fetchFrom(packs) {
  const downloads = new Map();

  async function download(url) {
    const response = await globalThis.fetch(url);
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return response.arrayBuffer();
  }

  return async (url) => {
    const name = url.pathname.split("/").pop();
    if (name in packs) downloads.set(packs[name], download(new URL(packs[name].file, url)));
    // The loader has then asked for the rest.
    await null;
    const [pack, bytes] = [...downloads].find(([{ modules }]) => name in modules);
    try {
      return new Response((await bytes).slice(...pack.modules[name]), { headers: { "content-type": "application/wasm" } });
    } finally {
      downloads.delete(pack);
    }
  };
}
