import { createServer, request, type Server } from "node:http";

/** The faults that a test can change between requests. */
export class GitHubFaults {
  /** Maps each private repository's `owner/name` to the token that can read it. */
  readonly privateRepositories = new Map<string, string>();
  /** Requests whose path matches get status 500. */
  failingPaths?: RegExp;
  /** Requests whose path matches get no response. */
  stalledPaths?: RegExp;
}

/** Creates a proxy for the mock GitHub at `targetUrl`, which injects `faults`. */
export function createGitHubProxy(targetUrl: string, faults: GitHubFaults): Server {
  return createServer((incoming, outgoing) => {
    const { method, headers, url = "" } = incoming;
    if (faults.stalledPaths?.test(url)) return;
    if (faults.failingPaths?.test(url)) return void outgoing.writeHead(500).end();
    for (const [repository, token] of faults.privateRepositories) {
      if (url.includes(`/${repository}`) && headers.authorization !== `Bearer ${token}`) {
        return void outgoing.writeHead(404).end();
      }
      if (url === `/api/repos/${repository}`) {
        return void outgoing.end(JSON.stringify({ full_name: repository, private: true, size: 1 }));
      }
    }
    const forwarded = request(`${targetUrl}${url}`, { method, headers }, (response) => {
      response.pipe(outgoing.writeHead(response.statusCode ?? 502, response.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
}
