// The shapes of token that companies' providers give, from a stand-in on loopback.

import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "../support/visitor.ts";

type Claims = Record<string, unknown>;

/** The ID token's claims, those of the user info if there is any, and the status at the end. */
const SHAPES: Record<string, [Claims, Claims | null, number]> = {
  okta: [{}, { email_verified: true }, 303],
  entra: [{ xms_edov: true }, {}, 303],
  "entra-policy": [{ email_verified: "true" }, {}, 303],
  auth0: [{ email_verified: true, updated_at: "2026-03-01T09:00:00.000Z" }, {}, 303],
  zitadel: [{ email_verified: true, aud: ["baton", "project"], azp: "baton" }, {}, 303],
  authentik: [{ email_verified: false }, { email_verified: false }, 403],
  "entra-foreign-domain": [{ xms_edov: false }, {}, 403],
  "no-user-info": [{}, null, 403],
  "another-address-verified": [{}, { email: "other@example.com", email_verified: true }, 403],
  "for-another-client": [{ email_verified: true, aud: ["baton", "other"], azp: "other" }, {}, 503],
};

test("each provider's token lets in those whom it verifies, and its own error is shown", async ({ server, api, playwright }) => {
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const http = createServer();
  await once(http.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${String((http.address() as AddressInfo).port)}`;
  const endpoints = { authorization_endpoint: `${issuer}/auth`, token_endpoint: `${issuer}/token`, userinfo_endpoint: `${issuer}/me`, jwks_uri: `${issuer}/keys` };
  const supported = { response_types_supported: ["code"], subject_types_supported: ["public"], id_token_signing_alg_values_supported: ["RS256"] };
  const answers: Record<string, Claims | null> = {
    "/.well-known/openid-configuration": { issuer, ...endpoints, ...supported },
    "/keys": { keys: [publicKey.export({ format: "jwk" })] },
  };
  http.on("request", ({ url = "" }, response) => {
    response.writeHead(answers[url] ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(answers[url]));
  });
  await server.stop();
  await server.start("--oidc-issuer", issuer, "--oidc-client-id", "baton");

  const comeBack = async (query: (nonce: string | null) => string) => {
    const browser = await playwright.request.newContext({ baseURL: server.url, storageState: { cookies: [], origins: [] } });
    const started = await browser.post("/oidc/start", { form: { next: "" }, headers: { origin: server.url } });
    const asked = new URL(started.headers().refresh?.replace("0; url=", "") ?? "").searchParams;
    return browser.get(`/oidc/callback?state=${String(asked.get("state"))}&${query(asked.get("nonce"))}`, { maxRedirects: 0, headers: { accept: "text/html" } });
  };
  try {
    for (const [sub, [claims, info, status]] of Object.entries(SHAPES)) {
      const [email, iat] = [`${sub}@example.com`, Math.floor(Date.now() / 1000)];
      await api("POST", "/invitations", { email, role: "viewer" });
      const answer = await comeBack((nonce) => {
        const parts = [{ alg: "RS256" }, { iss: issuer, aud: "baton", sub, email, nonce, iat, exp: iat + 600, ...claims }];
        const body = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
        answers["/token"] = { token_type: "Bearer", access_token: "a", id_token: `${body}.${sign("sha256", Buffer.from(body), privateKey).toString("base64url")}` };
        answers["/me"] = info && { sub, email, ...info };
        return "code=1";
      });
      expect(answer.status(), sub).toBe(status);
    }
    const refused = await comeBack(() => "error=access_denied&error_description=%3Cb%3ENot+assigned+to+this+app");
    expect(await refused.text()).toContain("It says: &lt;b&gt;Not assigned to this app");
  } finally {
    http.close().closeAllConnections();
  }
});
