/** What every channel's stand-in offers, so that one contract suite and one benchmark can drive them all. */
export interface Service {
  name: string;
  /** The product's settings that point at this stand-in. */
  settings: Record<string, string>;
  /** Accounts, as `MEMBERS` names them. `outsider` is a guest or a stranger. */
  people: { member: string; colleague: string; outsider: string };
  /** Someone speaks. Nothing is delivered: the caller does that with `webhooks`. */
  say(message: {
    text: string;
    from?: string;
    /** Mention the agent, or invoke it in the way that the service allows. */
    mention?: boolean;
    direct?: boolean;
    /** Continue the Thread of an earlier `Said` or `Posted`. */
    replyTo?: Said | Posted;
    file?: { name: string; mediaType: string; bytes: Uint8Array };
  }): Said;
  edit(said: Said, text: string): Said;
  /** Signs any body as the service would. */
  sign(body: string): SignedWebhook;
  /** What the agent posted, oldest first, edits applied. */
  posted: Posted[];
  /** The `id` of each `Said` that the agent acknowledged. */
  reactions: string[];
  /** The next post meets a rate limit, a 5xx before it is stored, a dropped connection after, or a lasting refusal. */
  failNext(fault: "rate-limit" | "error" | "drop" | "gone"): void;
  close(): Promise<void>;
}

export interface SignedWebhook {
  headers: Record<string, string>;
  body: string;
}

export interface Said {
  id: string;
  thread: string;
  /** All that the service sends for this message. */
  webhooks: SignedWebhook[];
}

export interface Posted {
  id: string;
  /** Equal to `Said.thread` of the message that began its Thread. */
  thread: string;
  /** As a reader sees it. */
  text: string;
  /** Whom the real service would have notified. */
  pings: string[];
  edits: number;
  /** `performance.now()` on arrival. */
  at: number;
}
