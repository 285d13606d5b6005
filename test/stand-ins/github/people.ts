/** What people do on the site. */
import { DEFAULT_REPOSITORY, loginOf, threadOf } from "./site.ts";

export const PEOPLE = { member: "github:maintainer", colleague: "github:colleague", outsider: "github:outsider" };

export function acts(site) {
  const said = (repo, item, webhooks, { id = site.nextId(), ...more } = {}) => ({
    id: String(id),
    thread: threadOf(repo, item),
    number: item?.number,
    webhooks,
    ...more,
  });

  const words = ({ text = "", mention, file }) =>
    `${mention ? `@${site.app.slug} ` : ""}${text}${file ? `\n\n[${file.name}](${site.url}/user-attachments/${file.name})` : ""}`;

  function find(name, number) {
    const repo = site.repository(name);
    const item = repo && site.item(repo, number);
    if (!repo || (number !== undefined && !item)) throw new Error(`There is no ${name} ${number ?? ""}`);
    return { repo, item };
  }

  function locate({ thread, id }) {
    const { repo, item } = find(...loginOf(thread).split("#"));
    return { repo, item, comment: item.comments.find((comment) => String(comment.id) === id) };
  }

  function comment(name, number, message) {
    const { repo, item } = find(name, number);
    const added = site.add(repo, item, { kind: "comment", author: loginOf(message.from), body: words(message) });
    return said(repo, item, added.webhooks, { id: added.comment.id });
  }

  function answer(message) {
    const { repo, item, comment: earlier } = locate(message.replyTo);
    if (earlier?.kind !== "inline") return comment(repo.name, item.number, message);
    const root = item.comments.find(({ id }) => id === (earlier.root ?? earlier.id));
    const reply = site.reply(repo, item, root, loginOf(message.from), words(message));
    return said(repo, item, reply.webhooks, { id: reply.comment.id });
  }

  function push(name, branch, files, { from, base = "main" } = {}) {
    const { repo } = find(name);
    const parent = repo.git.resolve(`refs/heads/${branch}`) ?? repo.git.resolve(base);
    const commit = repo.git.commit(parent, files, `Change ${Object.keys(files).join(", ")}`);
    repo.git.run(["update-ref", `refs/heads/${branch}`, commit]);
    return said(repo, undefined, site.pushed(repo, loginOf(from)), { commit });
  }

  return {
    comment,
    push,

    say(message) {
      if (message.direct) throw new Error("GitHub has no direct messages");
      if (message.replyTo) return answer(message);
      const { repo } = find(message.repository ?? DEFAULT_REPOSITORY);
      const title = message.title ?? (message.text.split("\n")[0].replaceAll("@", "").slice(0, 80) || "Untitled");
      const { item, webhooks } = site.open(repo, { title, body: words(message), author: loginOf(message.from) });
      return said(repo, item, webhooks, { id: item.id });
    },

    edit(earlier, text) {
      const { repo, item, comment } = locate(earlier);
      const changes = { body: { from: (comment ?? item).body } };
      Object.assign(comment ?? item, { body: text, updatedAt: site.now(), editedAt: site.now() });
      const webhook = comment
        ? site.spoke(repo, item, comment, "edited", { changes })
        : site.changed(repo, item, item.author, "edited", { changes });
      return { ...earlier, webhooks: [webhook] };
    },

    label(repository, number, { name = "frontdesk", from } = {}) {
      const { repo, item } = find(repository, number);
      item.labels.push(name);
      return said(repo, item, [site.changed(repo, item, loginOf(from), "labeled", { label: { name } })], {
        id: item.id,
      });
    },

    openPull(name, message = {}) {
      const { from, files = { "change.txt": "A change\n" }, title = "A change", base = "main" } = message;
      const { repo } = find(name);
      const author = loginOf(from);
      const head = message.head ?? `patch-${repo.pulls.length + 1}`;
      const fork = message.fork ? `${author}/${name.split("/")[1]}` : undefined;
      const { commit, webhooks: pushes } = fork
        ? { commit: repo.git.commit(repo.git.resolve(base), files, title), webhooks: [] }
        : push(name, head, files, { from, base });
      const fields = { title, body: words(message), author, head, base, fork, sha: commit, draft: false };
      const { item, webhooks } = site.open(repo, fields);
      return said(repo, item, [...pushes, ...webhooks], { id: item.id, commit });
    },

    review(name, number, message = {}) {
      const { repo, item } = find(name, number);
      const author = loginOf(message.from);
      const state = message.state?.toLowerCase() ?? "commented";
      const review = site.add(repo, item, { kind: "review", author, body: words(message), state });
      const parts = (message.comments ?? []).map(({ path, line, ...part }) => {
        item.lines[`${path}:${line}`] = repo.git.attempt("show", `${item.sha}:${path}`)?.split("\n")[line - 1];
        return site.add(repo, item, {
          kind: "inline",
          author,
          body: words(part),
          path,
          line,
          review: review.comment.id,
        });
      });
      const webhooks = [review, ...parts].flatMap((part) => part.webhooks);
      return said(repo, item, webhooks, { id: review.comment.id });
    },

    failCheck(repository, ref, { name = "test", log = "A test failed." } = {}) {
      const { repo } = find(repository);
      const commit = repo.git.resolve(ref);
      if (!commit) throw new Error(`There is no commit ${ref} in ${repository}`);
      const pull = repo.pulls.find(({ sha }) => sha === commit);
      const branch = pull?.head ?? [...repo.heads].find(([, sha]) => sha === commit)?.[0] ?? null;
      const run = () => {
        const id = site.nextId();
        return { id, head_sha: commit, status: "completed", conclusion: "failure", html_url: `${repo.url}/runs/${id}` };
      };
      const check_suite = { ...run(), head_branch: pull?.fork ? null : branch, pull_requests: [] };
      const output = { title: null, summary: null, text: null };
      const check_run = { ...run(), name, app: { slug: "github-actions" }, output, check_suite };
      const head_repository = { full_name: pull?.fork ?? repo.name };
      const workflow_run = { ...run(), name: "CI", head_branch: branch, head_repository, pull_requests: [] };
      repo.checks.push({ run: check_run, log });
      const webhooks = Object.entries({ check_run, check_suite, workflow_run }).map(([event, value]) =>
        site.webhook(event, repo, pull?.author ?? loginOf(), { action: "completed", [event]: value }),
      );
      return said(repo, pull, webhooks, { id: check_run.id, commit });
    },

    merge(name, number, { from } = {}) {
      const { repo, item } = find(name, number);
      const base = `refs/heads/${item.base}`;
      const tree = item.state === "open" && repo.git.mergeTree(base, item.sha);
      if (!tree) throw new Error(`${name}#${number} is closed or has a conflict`);
      const commit = repo.git.run(["commit-tree", tree, "-p", base, "-p", item.sha, "-m", `Merge #${number}`]);
      repo.git.run(["update-ref", base, commit]);
      item.merged = true;
      return said(repo, item, [site.close(repo, item, loginOf(from)), ...site.pushed(repo, loginOf(from))], { commit });
    },

    closePull(name, number, { from } = {}) {
      const { repo, item } = find(name, number);
      return said(repo, item, [site.close(repo, item, loginOf(from))]);
    },

    setPrivate(name, isPrivate) {
      const { repo } = find(name);
      repo.private = isPrivate;
      const changed = site.webhook("repository", repo, loginOf(), { action: isPrivate ? "privatized" : "publicized" });
      return said(repo, undefined, isPrivate ? [changed] : [changed, site.webhook("public", repo, loginOf(), {})]);
    },
  };
}
