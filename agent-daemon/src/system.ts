/** The programs that the sandbox needs, and how this system installs them. */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const LINUX_PACKAGES = { git: "git", bwrap: "bubblewrap", socat: "socat", rg: "ripgrep" };
const INSTALLERS = {
  "apt-get": "apt-get update -qq; apt-get install -y -qq",
  dnf: "dnf install -y",
  pacman: "pacman -S --noconfirm",
  zypper: "zypper install -y",
  apk: "apk add",
};

const has = (program: string): boolean =>
  (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));

export function missingPackages(): string[] {
  const needed = process.platform === "linux" ? LINUX_PACKAGES : { git: "git" };
  return Object.entries(needed).flatMap(([program, name]) => (has(program) ? [] : [name]));
}

export function installCommand(packages: string[]): string[] | undefined {
  if (process.platform === "darwin") return has("brew") ? ["brew", "install", ...packages] : undefined;
  const installer = Object.entries(INSTALLERS).find(([program]) => has(program))?.[1];
  const asRoot = process.getuid?.() === 0 ? [] : ["sudo"];
  return installer ? [...asRoot, "sh", "-c", `${installer} ${packages.join(" ")}`] : undefined;
}

/** Why no sandbox can start here, if that is known beforehand. */
export function lack(): string | undefined {
  if (process.platform === "win32") return "On Windows, run the daemon inside WSL 2.";
  const missing = missingPackages();
  return missing.length > 0
    ? `The sandbox needs ${missing.join(", ")}. Install with the system's package manager.`
    : undefined;
}
