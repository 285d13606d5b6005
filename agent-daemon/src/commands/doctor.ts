import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inHome, requirePairing } from "../home.ts";
import { callJson } from "../net.ts";
import { readPolicy, secretValues } from "../policy.ts";
import { Workspaces } from "../workspaces.ts";

const HELP = "On Ubuntu 24.04 and later, and in containers, see docs/machines.md on user namespaces.";

/** Runs a command in a real sandbox, and checks that it can write its own folder and not read the one above. */
export async function trySandbox(): Promise<string> {
  const policy = readPolicy();
  if (!policy.sandbox) return "The sandbox is waived: commands can do all that this user can.";
  const root = mkdtempSync(inHome("doctor-"));
  const workspaces = new Workspaces({
    root,
    policy,
    pairing: { id: "doctor", token: "", kind: "personal", url: "http://localhost" },
  });
  try {
    writeFileSync(join(root, "planted"), "");
    const { status, output } = await workspaces
      .perform({
        id: "doctor",
        workspace: {
          ticket: "doctor",
          requester: "",
          checkouts: [],
          gitPassword: "",
          fromCheckout: false,
          trusted: true,
        },
        operation: { op: "run", command: "touch own && ! cat ../../../../planted", timeoutMs: 30_000 },
      })
      .catch((error: Error) => ({ status: "refused", output: error.message }));
    if (status !== "ok") throw new Error(`The sandbox does not work. ${output}\n${HELP}`);
    return "The sandbox works: a command wrote in its workspace, and could not read outside.";
  } finally {
    workspaces.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }
}

function tryPolicy(): string {
  const policy = readPolicy();
  const values = secretValues(policy);
  const paths = [...policy.paths, ...Object.values(policy.repositories).flatMap(({ checkout }) => checkout ?? [])];
  const problems = [
    ...(Object.keys(policy.repositories).length === 0
      ? ["No repository is allowed: frontdesk allow repo owner/name"]
      : []),
    ...paths.filter((path) => !existsSync(path)).map((path) => `${path} is in the policy, and does not exist.`),
    ...Object.keys(policy.secrets).flatMap((name) =>
      values[name] ? [] : [`${name} has no value: frontdesk allow secret ${name} HOST`],
    ),
  ];
  if (problems.length > 0) throw new Error(problems.join("\n"));
  return "The policy is sound.";
}

async function tryLink(): Promise<string> {
  const { url, token } = requirePairing();
  await callJson(`${url}/machines/self`, { token });
  return `${url} knows this machine.`;
}

export async function doctor(): Promise<void> {
  for (const check of [tryPolicy, trySandbox, tryLink]) {
    try {
      console.log(`ok    ${await check()}`);
    } catch (error) {
      console.log(`FAIL  ${(error as Error).message.replaceAll("\n", "\n      ")}`);
      process.exitCode = 1;
    }
  }
}
