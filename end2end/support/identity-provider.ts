import { createServer } from "node:http";
import Provider from "oidc-provider";
import { closeServer, listenOnLoopback } from "./http.ts";

/** A real OpenID Connect provider on loopback, which signs in `nextUser` without a form. */
export class IdentityProvider {
  /** The user of the next sign-in. If it is undefined, the provider responds with `access_denied`. */
  nextUser?: { subject: string; username: string };
  issuer = "";
  private readonly http = createServer();

  static async start(): Promise<IdentityProvider> {
    const provider = new IdentityProvider();
    provider.issuer = await listenOnLoopback(provider.http);
    return provider;
  }

  /** The environment variables that make Skillshelf use this provider. */
  get serverEnv(): NodeJS.ProcessEnv {
    return {
      SKILLSHELF_OIDC_ISSUER: this.issuer,
      SKILLSHELF_OIDC_CLIENT_ID: "skillshelf",
      SKILLSHELF_OIDC_CLIENT_SECRET: "not-a-secret",
    };
  }

  /** Registers the Skillshelf at `serverUrl` as a client, and starts handling requests. */
  registerClient(serverUrl: string): void {
    const redirect_uris = [`${serverUrl}/oidc/callback`];
    const expiringKinds = ["AccessToken", "Grant", "IdToken", "Interaction", "Session"];
    const provider = new Provider(this.issuer, {
      clients: [{ client_id: "skillshelf", client_secret: "not-a-secret", redirect_uris }],
      claims: { profile: ["preferred_username"], email: ["email"] },
      features: { devInteractions: { enabled: false } },
      cookies: { keys: ["not-a-secret"] },
      ttl: Object.fromEntries(expiringKinds.map((kind) => [kind, 600])),
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, preferred_username: this.nextUser?.username }),
      }),
    });
    const handleRequest = provider.callback();
    this.http.on("request", async (request, response) => {
      if (!request.url?.startsWith("/interaction/")) return handleRequest(request, response);
      if (!this.nextUser)
        return provider.interactionFinished(request, response, { error: "access_denied" });
      const accountId = this.nextUser.subject;
      const grant = new provider.Grant({ accountId, clientId: "skillshelf" });
      grant.addOIDCScope("openid profile email");
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      await provider.interactionFinished(request, response, result);
    });
  }

  stop(): void {
    closeServer(this.http);
  }
}
