// What is behind Cloudflare's `send_email` binding, and a host of calendar feeds.
import { json, serve } from "../support/serve.ts";

const FIELDS = ["from", "to", "replyTo", "subject", "text", "headers"];
const ALLOWED_HEADER = /^(In-Reply-To|References|Auto-Submitted|X-[\w-]+)$/;
const ADDRESS = /^[^\s@<>,]+@[^\s@<>,]+$/;

function refusalOf(message) {
  const { from, to, replyTo = to, subject, text, headers = {} } = message;
  if (!from || !to || !subject || !text) return "E_FIELD_MISSING";
  if (Object.keys(message).some((field) => !FIELDS.includes(field))) return "E_VALIDATION_ERROR";
  if (!ADDRESS.test(to) || !ADDRESS.test(replyTo) || /[\r\n]/.test(subject)) return "E_VALIDATION_ERROR";
  if (!from.email.endsWith("@desk.example")) return "E_SENDER_NOT_VERIFIED";
  if (!Object.keys(headers).every((name) => ALLOWED_HEADER.test(name))) return "E_HEADER_NOT_ALLOWED";
  if (Object.values(headers).some((value) => !value || /[\r\n]/.test(value))) return "E_HEADER_VALUE_INVALID";
  if (Object.values(headers).some((value) => Buffer.byteLength(value) > 2048)) return "E_HEADER_VALUE_TOO_LONG";
}

export async function startMail() {
  const [sent, faults, fetched] = [[], [], []];
  /** By path: a calendar's text, or a status and headers. */
  const feeds = new Map();
  const { url, close } = await serve((request, response, body) => {
    if (request.method === "GET") {
      fetched.push(request.url);
      const feed = feeds.get(request.url) ?? [404];
      return typeof feed === "string" ? response.end(feed) : response.writeHead(...feed).end();
    }
    const message = JSON.parse(body);
    const code = faults.shift() ?? refusalOf(message);
    if (code) return json(response, 400, { code });
    json(response, 200, { messageId: `<sent-${sent.push(message)}@desk.example>` });
  });
  const settings = { MAIL_ADDRESS: "desk@desk.example", SEND_EMAIL_URL: url, PAGES_URL: url };
  return { settings, sent, faults, feeds, fetched, close };
}
