import type { Pull } from "../core/incoming.ts";
import type { EarlierMessage } from "./channel.ts";

export interface NewPull {
  head: string;
  /** The default branch when absent. */
  base?: string;
  title: string;
  body: string;
  draft: boolean;
  /** The one account, as `github:login`, that the body may notify. */
  credit?: string;
}

export interface Issue {
  title: string;
  state: string;
  pull?: Pull;
  /** The opening text, then comments, reviews and inline comments, oldest first. Senders have `writes` set. */
  messages: EarlierMessage[];
}

/** One try at signing in. `verifier` is a secret of the browser that began it. */
interface Attempt {
  callback: string;
  state: string;
  verifier: string;
}

export interface SignIn {
  /** Where to send the browser. */
  url(attempt: Attempt): string;
  /** The account of whoever came back with that code. */
  account(code: string, attempt: Attempt): Promise<string>;
}

/** Where repositories live. Each is named `owner/name`. Methods throw `ServiceError`. */
export interface Forge {
  /** Undefined until its settings are given. */
  signIn: SignIn | undefined;
  /** Undefined when the App is not installed on it. */
  repository(name: string): Promise<{ private: boolean; defaultBranch: string } | undefined>;
  canWrite(repository: string, account: string): Promise<boolean>;
  /** A file's text, or a folder's names a line each, at `ref` or on the default branch. */
  read(repository: string, path: string, ref?: string): Promise<string | undefined>;
  /** Every file's path, at `ref` or on the default branch. Of a very large repository, as many as GitHub lists. */
  paths(repository: string, ref?: string): Promise<string[]>;
  pullTemplate(repository: string): Promise<string | undefined>;
  issue(repository: string, number: number): Promise<Issue | undefined>;
  /** Each check of a commit with its state, and the logs of those that failed. */
  checks(repository: string, commit: string): Promise<string>;
  /** Opens the pull request for `head`, or brings the open one up to date. */
  publish(repository: string, pull: NewPull): Promise<{ number: number; url: string; base: string }>;
  isAncestor(repository: string, ancestor: string, commit: string): Promise<boolean>;
  /** Sends one request of git's smart HTTP protocol, with a token for that repository alone. */
  git(repository: string, pathAndQuery: string, init: RequestInit, access: "read" | "write"): Promise<Response>;
  /** Starts a workflow on the default branch. */
  dispatch(repository: string, workflow: string, inputs: Record<string, string>): Promise<void>;
  /** Asks again for each webhook since that time (epoch ms) that never arrived. Resolves to how many. */
  catchUp(since: number): Promise<number>;
}
