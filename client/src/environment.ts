/** Finds the server, installing the bundled wheel into a private environment if need be. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { lock } from "proper-lockfile";
import * as vscode from "vscode";
import { chosenLlm, log, messageOf, pathSetting } from "./settings";

export type Command = [program: string, ...args: string[]];
type Run = (command: Command) => Promise<void>;

const WINDOWS = process.platform === "win32";
const VERSIONED = ["python3.13", "python3.12", "python3.11", "python3.14"];
// Started from the Dock, an editor on macOS may not have Homebrew on its PATH.
const UNIX_NAMES = ["python3", ...VERSIONED, "/opt/homebrew/bin/python3", "/usr/local/bin/python3"];
const PYTHONS: Command[] = WINDOWS
  ? [["py", "-3"], ["python"], ["python3"]]
  : UNIX_NAMES.map((name) => [name]);

export async function serverCommand(context: vscode.ExtensionContext): Promise<Command> {
  const existing = pathSetting("server");
  if (existing) {
    log.info(`Using ${existing}, from the setting optmd.server.`);
    return [existing, "lsp"];
  }
  const storage = context.globalStorageUri.fsPath;
  const folder = join(storage, "environment");
  const python = join(folder, WINDOWS ? "Scripts/python.exe" : "bin/python");
  const wheel = await bundledWheel(context);
  const extra = chosenLlm().startsWith("local") ? "[local]" : "";
  const stamp = join(folder, "installed");
  const hash = createHash("sha256").update(await readFile(wheel));
  const wanted = hash.digest("hex") + extra;

  // Removing or upgrading the system's Python breaks an environment that was made from it.
  const usable = () => succeeds(runner(storage), [python, "-I", "-c", "import pip"]);
  const ready = async () =>
    (await readFile(stamp, "utf8").catch(() => "")).startsWith(wanted) && (await usable());

  if (!(await ready())) {
    await settingUp(storage, async (run) => {
      if (await ready()) return; // Another window did it while this one waited.
      await rm(stamp, { force: true });
      if (!(await usable())) {
        await run([...(await findPython(run)), "-I", "-m", "venv", "--clear", folder]);
      }
      const install: Command = [python, "-I", "-m", "pip", "install", "--no-input"];
      // pip would skip a new wheel that has the old one's version number.
      await run([...install, "--force-reinstall", "--no-deps", wheel]);
      await run([...install, wheel + extra]);
      await writeFile(stamp, wanted);
    });
  }
  log.info(`Using the private environment in ${folder}.`);
  return [python, "-I", "-m", "optmd", "lsp"];
}

async function bundledWheel(context: vscode.ExtensionContext): Promise<string> {
  const dist = context.asAbsolutePath("dist");
  const name = (await readdir(dist)).find((file) => file.endsWith(".whl"));
  if (!name) throw new Error("The extension has lost its server. Install it again.");
  return join(dist, name);
}

async function findPython(run: Run): Promise<Command> {
  const named = pathSetting("python");
  const recent = "import sys; sys.exit(sys.version_info < (3, 11))";
  for (const python of named ? [[named] as Command] : PYTHONS) {
    if (await succeeds(run, [...python, "-I", "-c", recent])) return python;
  }
  throw new Error(
    named
      ? `${named}, from the setting optmd.python, is not Python 3.11 or later. Correct or clear it.`
      : "No Python 3.11 or later was found. Install one from python.org, or name one in the " +
          "setting optmd.python.",
  );
}

/** Runs the steps with progress and a cancel button, in one window at a time. */
function settingUp(storage: string, steps: (run: Run) => Promise<void>): Thenable<void> {
  const location = vscode.ProgressLocation.Notification;
  const options = { location, title: "Setting up optmd", cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    const release = await lock(storage, {
      lockfilePath: join(storage, "lock"),
      retries: { retries: 3600, factor: 1 },
      onCompromised: (error) => log.warn(error.message),
    });
    try {
      await steps(runner(storage, abort.signal, (message) => progress.report({ message })));
    } catch (error) {
      throw abort.signal.aborted ? new Error("Set-up was cancelled.") : error;
    } finally {
      await release();
    }
  });
}

/** Never in the workspace's folder: Windows looks for programs in the current one first. */
function runner(cwd: string, signal?: AbortSignal, report?: (step: string) => void): Run {
  return async ([program, ...args]) => {
    log.info([program, ...args].join(" "));
    const options = { cwd, signal, windowsHide: true, maxBuffer: Infinity };
    const running = promisify(execFile)(program, args, options);
    let output = "";
    for (const stream of [running.child.stdout, running.child.stderr]) {
      stream?.on("data", (chunk: string) => {
        output += chunk;
        log.info(chunk.trimEnd());
        const step = /^(Collecting [\w.-]+|Installing collected packages)/m.exec(chunk);
        if (step) report?.(step[0]);
      });
    }
    await running.catch((error) => {
      throw new Error(remedy(output) ?? messageOf(error));
    });
  };
}

function remedy(output: string): string | undefined {
  if (output.includes("ensurepip is not")) {
    return "This Python cannot make environments. Install the package python3-venv.";
  }
  const failure = /^ERROR: (.*)/m.exec(output)?.[1];
  return failure && `pip failed: ${failure}. Check the network and the free disk space.`;
}

function succeeds(run: Run, command: Command): Promise<boolean> {
  return run(command).then(
    () => true,
    () => false,
  );
}
