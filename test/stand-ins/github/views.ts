/** Stored things as GitHub's JSON, in REST answers and webhooks alike. */

export const time = (ms) => (ms ? new Date(ms).toISOString().replace(/\.\d+/, "") : null);

export const user = (login) => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" });

export const repository = ({ id, name, url, private: isPrivate }) => ({
  id,
  name: name.split("/")[1],
  full_name: name,
  owner: { login: name.split("/")[0], type: "Organization" },
  private: isPrivate,
  default_branch: "main",
  html_url: url,
});

const subject = (item) => ({
  id: item.id,
  node_id: `node_${item.id}`,
  number: item.number,
  title: item.title,
  body: item.body || null,
  state: item.state,
  user: user(item.author),
  labels: item.labels.map((name) => ({ name })),
  html_url: item.url,
  created_at: time(item.createdAt),
  updated_at: time(item.updatedAt),
  closed_at: time(item.closedAt),
});

export const issue = (item) => ({ ...subject(item), ...(item.head && { pull_request: { html_url: item.url } }) });

/** As in lists and review webhooks, which do not say whether it merges or was merged. */
export const briefPull = (repo, item) => ({
  ...subject(item),
  draft: item.draft,
  head: { ref: item.head, sha: item.sha, repo: repository({ ...repo, name: item.fork ?? repo.name }) },
  base: { ref: item.base, sha: repo.heads.get(item.base), repo: repository(repo) },
});

export const pull = (repo, item, mergeable = null) => ({ ...briefPull(repo, item), merged: item.merged, mergeable });

export function comment(item, { id, kind, author, body, createdAt, updatedAt, state, path, line, root, review }) {
  const shared = { id, node_id: `node_${id}`, user: user(author), html_url: `${item.url}#${kind}-${id}` };
  if (kind === "review") return { ...shared, body, state: state.toUpperCase(), submitted_at: time(createdAt) };
  return {
    ...shared,
    body,
    created_at: time(createdAt),
    updated_at: time(updatedAt),
    ...(kind === "inline" && {
      path,
      line,
      original_line: line,
      diff_hunk: `@@ -0,0 +${line} @@\n+${item.lines[`${path}:${line}`] ?? ""}`,
      in_reply_to_id: root,
      pull_request_review_id: review,
    }),
  };
}
