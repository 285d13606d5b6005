/** What GitHub stores, and the changes that people and the App can both make. Each change returns its webhooks. */
import { createHmac, randomUUID } from "node:crypto";
import { join } from "node:path";
import { Git, ZERO } from "./git.ts";
import * as views from "./views.ts";

export const DEFAULT_REPOSITORY = "acme/app";
export const loginOf = (account = "maintainer") => account.replace(/^github:/, "");
export const threadOf = (repo, item) => `github:${repo.name.toLowerCase()}${item ? `#${item.number}` : ""}`;

export class Site {
  secret = randomUUID();
  offsetMs = 0;
  repositories = new Map();
  posted = [];
  reactions = [];
  faults = [];
  bot = "frontdesk[bot]";
  app = {
    id: 4242,
    slug: "frontdesk",
    permissions: {
      metadata: "read",
      contents: "write",
      issues: "write",
      pull_requests: "write",
      actions: "write",
      checks: "read",
      statuses: "read",
    },
    events: `check_run check_suite issue_comment issues public pull_request pull_request_review
      pull_request_review_comment push repository status workflow_run`.split(/\s+/),
  };
  #lastId = 3_000_000_000;

  constructor(folder) {
    this.folder = folder;
  }

  now = () => Date.now() + this.offsetMs;
  nextId = () => ++this.#lastId;
  repository = (name) => this.repositories.get(name.toLowerCase());
  item = (repo, number) => [...repo.issues, ...repo.pulls].find((item) => item.number === Number(number));

  addRepository(name, { files = { "README.md": "# App\n" }, ...options } = {}) {
    const git = new Git(join(this.folder, `${name.toLowerCase()}.git`));
    git.run(["update-ref", "refs/heads/main", git.commit(undefined, files, "Start")]);
    const repo = {
      id: this.nextId(),
      name,
      url: `${this.url}/${name}`,
      path: git.path,
      git,
      heads: git.heads(),
      private: options.private ?? true,
      writers: options.writers ?? ["github:maintainer", "github:colleague"],
      installed: options.installed ?? true,
      drafts: options.drafts ?? true,
      issues: [],
      pulls: [],
      checks: [],
      statuses: [],
    };
    this.repositories.set(name.toLowerCase(), repo);
    return repo;
  }

  sign(event, body) {
    const headers = {
      "content-type": "application/json",
      "user-agent": "GitHub-Hookshot/stand-in",
      "x-github-event": event,
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.secret).update(body).digest("hex")}`,
    };
    return { headers, body };
  }

  webhook(event, repo, sender, payload) {
    const envelope = { repository: views.repository(repo), sender: views.user(sender), installation: { id: 1 } };
    return this.sign(event, JSON.stringify({ ...payload, ...envelope }));
  }

  /** A webhook about an issue or pull request itself. */
  changed(repo, item, sender, action, more) {
    item.updatedAt = this.now();
    const subject = item.head ? { pull_request: views.pull(repo, item) } : { issue: views.issue(item) };
    return this.webhook(item.head ? "pull_request" : "issues", repo, sender, { action, ...subject, ...more });
  }

  /** A webhook about a comment, an inline comment or a review. */
  spoke(repo, item, comment, action, more) {
    const view = views.comment(item, comment);
    const send = (event, payload) => this.webhook(event, repo, comment.author, { action, ...payload, ...more });
    if (comment.kind === "comment") return send("issue_comment", { issue: views.issue(item), comment: view });
    const pull_request = views.briefPull(repo, item);
    return comment.kind === "inline"
      ? send("pull_request_review_comment", { pull_request, comment: view })
      : send("pull_request_review", {
          pull_request,
          review: { ...view, body: view.body || null, state: comment.state },
        });
  }

  /** With a `head`, it is a pull request. */
  open(repo, fields) {
    const number = repo.issues.length + repo.pulls.length + 1;
    const url = `${repo.url}/${fields.head ? "pull" : "issues"}/${number}`;
    const blank = { state: "open", labels: [], comments: [], ...(fields.head && { merged: false, lines: {} }) };
    const item = { id: this.nextId(), number, url, createdAt: this.now(), ...blank, ...fields };
    (item.head ? repo.pulls : repo.issues).push(item);
    if (item.head) repo.git.run(["update-ref", `refs/pull/${number}/head`, item.sha]);
    return { item, webhooks: [this.changed(repo, item, item.author, "opened")] };
  }

  add(repo, item, fields) {
    item.updatedAt = this.now();
    const comment = { id: this.nextId(), createdAt: item.updatedAt, updatedAt: item.updatedAt, ...fields };
    item.comments.push(comment);
    return {
      comment,
      webhooks: [this.spoke(repo, item, comment, comment.kind === "review" ? "submitted" : "created")],
    };
  }

  /** A reply to an inline comment comes wrapped in a review without words. */
  reply(repo, item, { id, path, line }, author, body) {
    const review = this.add(repo, item, { kind: "review", author, body: "", state: "commented" });
    const reply = this.add(repo, item, {
      kind: "inline",
      author,
      body,
      path,
      line,
      root: id,
      review: review.comment.id,
    });
    return { comment: reply.comment, webhooks: [...review.webhooks, ...reply.webhooks] };
  }

  /** Notices the branches that moved. */
  pushed(repo, sender) {
    const known = repo.heads;
    repo.heads = repo.git.heads();
    return [...new Set([...known.keys(), ...repo.heads.keys()])].flatMap((branch) => {
      const [before = ZERO, after = ZERO] = [known.get(branch), repo.heads.get(branch)];
      if (before === after) return [];
      const pulls = repo.pulls.filter(({ state, fork, head }) => state === "open" && !fork && head === branch);
      const updates = pulls.map((pull) => {
        if (after === ZERO) return this.close(repo, pull, sender);
        pull.sha = after;
        repo.git.run(["update-ref", `refs/pull/${pull.number}/head`, after]);
        return this.changed(repo, pull, sender, "synchronize", { before, after });
      });
      return [this.webhook("push", repo, sender, { ref: `refs/heads/${branch}`, before, after }), ...updates];
    });
  }

  close(repo, pull, sender) {
    Object.assign(pull, { state: "closed", closedAt: this.now() });
    return this.changed(repo, pull, sender, "closed");
  }
}
