import { createServer, request, type Server } from "node:http";

/** Creates a round-robin proxy for the `host:port` entries of `addresses`, without session affinity. */
export function createLoadBalancer(addresses: string[]): Server {
  let requestCount = 0;
  return createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const replicaUrl = `http://${addresses[requestCount++ % addresses.length]}${url}`;
    const forwarded = request(replicaUrl, { method, headers }, (response) => {
      response.pipe(outgoing.writeHead(response.statusCode ?? 502, response.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
}
