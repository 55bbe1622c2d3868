// The benchmark's contender on three.js: serves page.js on the loopback address to a headless Chromium.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer, json } from "node:stream/consumers";
import { parseArgs } from "node:util";

// Without options, every node is a `Mesh` that three.js culls and sorts, and WebGL runs on the system's OpenGL.
const OPTIONS = [
  "instanced", // one `InstancedMesh` per mesh, material and layer, with the moving nodes kept apart
  "batched", // one `BatchedMesh` per material and layer, which culls and sorts its own instances
  "precull", // with one `Mesh` per node: the application tests bounding spheres and hands over only what is left
  "one-clear", // side-by-side views share one clear of the whole target
  "swiftshader", // WebGL on Chromium's own software rasteriser
];

const { values: args, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    frames: { type: "string" },
    png: { type: "string" },
    unlit: { type: "boolean", default: false },
    variant: { type: "string", default: "default" },
  },
});
const { png } = args;
/** @type {import("./types.js").Job} */
const job = { frames: Number(args.frames), unlit: args.unlit, variant: args.variant.split("+") };
const known = job.variant.every((name) => name === "default" || OPTIONS.includes(name));
if (positionals.length !== 1 || !png || !(job.frames >= 1) || !known) {
  console.error(`usage: WORKLOAD.json --frames N --png OUT.png [--unlit] [--variant ${OPTIONS.join("+")}]`);
  process.exit(2);
}

/** @typedef {[contentType: string, body: string | Buffer]} File */

/** @type {(path: string) => Promise<File>} */
const script = async (path) => ["text/javascript", await readFile(new URL(path, import.meta.url))];
/** @type {Record<string, File>} */
const files = {
  "/": ["text/html", '<!doctype html><script type="module" src="/page.js"></script>'],
  "/job.json": ["application/json", JSON.stringify(job)],
  "/workload.json": ["application/json", await readFile(positionals[0])],
  "/page.js": await script("page.js"),
  "/three.module.js": await script("node_modules/three/build/three.module.js"),
  "/three.core.js": await script("node_modules/three/build/three.core.js"),
};

const server = createServer(async (request, response) => {
  const { url = "" } = request;
  if (url === "/png") await writeFile(png, await buffer(request));
  else if (url === "/result") server.emit("result", await json(request));
  else if (url in files) response.setHeader("content-type", files[url][0]);
  else response.statusCode = 404;
  response.end(files[url]?.[1]);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const profile = await mkdtemp(join(tmpdir(), "peer-threejs-"));
const backend = job.variant.includes("swiftshader") ? "swiftshader" : "gl-egl";
const browser = spawn(
  process.env.CHROMIUM ?? "chromium",
  [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    `--user-data-dir=${profile}`,
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    "--enable-gpu",
    "--ignore-gpu-blocklist",
    "--disable-gpu-watchdog",
    "--use-gl=angle",
    `--use-angle=${backend}`,
    `http://127.0.0.1:${port}/`,
  ],
  { stdio: ["ignore", "ignore", "pipe"], env: { EGL_PLATFORM: "surfaceless", ...process.env } },
);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => browser.kill());

// The pipe closes with the last of Chromium's processes, so none is left to slow the next contender.
browser.stderr.resume();
const exited = once(browser, "close").then(
  () => [{ error: "Chromium exited early" }],
  (error) => [{ error: error.message }],
);
const [result] = await Promise.race([once(server, "result"), exited]);
browser.kill();
await exited;
await rm(profile, { recursive: true, force: true, maxRetries: 10 });
if (result.error) console.error(result.error);
else console.log(JSON.stringify(result));
process.exit(result.error ? 1 : 0);
