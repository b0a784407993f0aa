// Run this, then open the preview.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";

let turns = 0;

const server = createServer(async (request, response) => {
  console.log(request.method, request.url);
  if (request.url === "/turn" && request.method === "POST") {
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ turns: ++turns }));
  } else if (request.url === "/") {
    response.setHeader("content-type", "text/html");
    response.end(await readFile("public/index.html"));
  } else {
    response.writeHead(404).end("Not found");
  }
});

server.listen(3000, () => console.log("Listening on 3000"));
