export type Api = <R>(method: string, path: string, body?: object) => Promise<R>;

/** Calls the deployment as its admin. It rejects with the deployment's own words. */
export const apiAt =
  (url: string, token: string): Api =>
  async <R>(method: string, path: string, body?: object) => {
    const response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: body && JSON.stringify(body),
    });
    const answer = (await response.json()) as R & { error?: string };
    if (!response.ok) throw new Error(answer.error);
    return answer;
  };
