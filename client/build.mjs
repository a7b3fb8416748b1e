// Fills dist/ with what the extension ships: its code, the panel and the server's wheel.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { build } from "esbuild";

// setuptools would pack whatever an earlier run left in build/.
for (const folder of ["dist", "build"]) rmSync(folder, { recursive: true, force: true });

const bundle = { bundle: true, minify: true, outdir: "dist" };
await build({
  ...bundle,
  entryPoints: ["client/src/extension.ts"],
  platform: "node",
  external: ["vscode"],
});
await build({
  ...bundle,
  entryPoints: ["client/panel/panel.ts", "client/panel/panel.css"],
  assetNames: "fonts/[name]",
  loader: { ".woff2": "file", ".woff": "empty", ".ttf": "empty" },
});

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", "."], {
  stdio: "inherit",
});
