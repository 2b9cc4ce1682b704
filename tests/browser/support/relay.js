// Puts the Asgard test server behind another site.

import { request } from "node:http";

/** Passes a request under `/bot` on to `asgard`. Headers that are already set on the response stay. */
export function relay(incoming, response, asgard) {
  const { method, headers, url } = incoming;
  const outgoing = incoming.pipe(request(url.replace("/bot", asgard.endpoint), { method, headers }));
  return new Promise((resolve) => {
    outgoing.on("error", () => response.destroy());
    outgoing.on("response", (answer) => {
      answer.on("error", () => response.destroy());
      resolve(answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    });
  });
}
