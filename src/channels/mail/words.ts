/** Tells a sender's own words from the history that their mail program adds, which speaks for nobody. */
import type { Email } from "postal-mime";
import { htmlAsText } from "../../web/html.ts";

/** Private-use characters, which mark where a quotation opens and closes while HTML becomes text. */
const [OPENS, CLOSES] = ["\uE000", "\uE001"];
const MAX_MARK_CHARS = 400;
const FROM = /^\*?(From|Von|De|Da|Van|发件人|寄件者|差出人|보낸 사람)\s?[:：]/i;
const FIELD =
  /^\*?(Sent|Date|To|Subject|Gesendet|Envoyé|Enviado|Inviato|Verzonden|发送时间|日期|收件人|寄件日期|送信日時|보낸 날짜)\s?[:：]/i;
const DIVIDER =
  /^-{2,}\s*(Original( Message)?|Forwarded message|Ursprüngliche Nachricht|原始邮件|转发的邮件|回复的原邮件)\s*-{2,}$|^(Begin forwarded message|下面是被转发的邮件)[:：]$/i;
const WROTE = /(wrote|a écrit|escribió|ha scritto|写道|寫道)\s?[:：]$|^(Am|Op) .* (schrieb|schreef) .*:$/;
const SIGNATURE = /^(--|_{10,}|Sent from my \w+|Get Outlook for \w+.*|发自我的 ?\w+)$/;

async function linesOf({ text, html }: Email): Promise<string[]> {
  if (text?.trim() || !html) return (text ?? "").split(/\r?\n/);
  const marked = html.replace(/<(\/?)blockquote\b/gi, (tag, closes) => `<br>${closes ? CLOSES : OPENS}<br>${tag}`);
  let depth = 0;
  return (await htmlAsText(marked)).split("\n").flatMap((line) => {
    if (line !== OPENS && line !== CLOSES) return depth > 0 ? `> ${line}` : line;
    depth = Math.max(0, depth + (line === OPENS ? 1 : -1));
    return [];
  });
}

export async function wordsOf(email: Email): Promise<{ own: string; history: string }> {
  const lines = await linesOf(email);
  const marks = lines.map((line) => line.slice(0, MAX_MARK_CHARS).trim());
  const startsHistory = (mark: string, index: number): boolean =>
    DIVIDER.test(mark) || (FROM.test(mark) && marks.slice(index + 1, index + 4).some((next) => FIELD.test(next)));
  const found = marks.findIndex(startsHistory);
  const cut = found < 0 ? lines.length : found;
  const quoted = marks.map((mark, index) => index >= cut || mark.startsWith(">"));
  for (const [index, mark] of marks.entries()) {
    const next = marks.slice(index + 1, index + 5).find(Boolean);
    if (!WROTE.test(mark) || !next?.startsWith(">")) continue;
    quoted[index] = true;
    // Gmail wraps this line.
    if (!mark.startsWith("On ") && /^On .*\d/.test(marks[index - 1] ?? "")) quoted[index - 1] = true;
  }
  const own = lines.filter((_, index) => !quoted[index]).map((line) => line.trimEnd());
  while (own.length > 0 && (!own.at(-1) || SIGNATURE.test(own.at(-1) ?? ""))) own.pop();
  const signature = lines.filter((_, index) => !quoted[index]).indexOf("-- ");
  const joined = (kept: string[]): string =>
    kept
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trim();
  return {
    own: joined(signature < 0 ? own : own.slice(0, signature)),
    history: joined(lines.filter((_, index) => quoted[index]).map((line) => line.replace(/^> ?/, ""))),
  };
}

/** Who wrote the mail that was forwarded. */
export function forwardedFrom(history: string): string | undefined {
  const line = history.split("\n").find((each) => FROM.test(each.trim()));
  const addresses = line?.slice(0, MAX_MARK_CHARS).match(/[\w.+'=-]+@[a-z\d.-]+[a-z]/gi);
  return addresses?.at(-1)?.toLowerCase();
}
