/** What Discord refuses, and whom it notifies. */
import { PermissionFlagsBits as Can, RESTJSONErrorCodes as Code } from "discord-api-types/v10";

export const INVITED =
  Can.ViewChannel | Can.SendMessages | Can.SendMessagesInThreads | Can.ReadMessageHistory | Can.AddReactions;

export function refuse(status, code, message) {
  throw Object.assign(new Error(message), { status, code });
}

export const valid = (holds) => holds || refuse(400, Code.InvalidFormBodyOrContentType, "Invalid Form Body");

const sized = (text, most) => typeof text === "string" && text.length >= 1 && text.length <= most;

export function checkMessage({ content, nonce, allowed_mentions: allowed }) {
  if (!content?.trim()) refuse(400, Code.CannotSendAnEmptyMessage, "Cannot send an empty message");
  valid(sized(content, 2000) && content.isWellFormed());
  valid(nonce === undefined || sized(nonce, 25));
  valid((allowed?.parse ?? []).every((kind) => ["users", "roles", "everyone"].includes(kind)));
}

export function checkCommands(commands) {
  const isNamed = ({ name, description }) => /^[-_a-z0-9]{1,32}$/.test(name) && sized(description, 100);
  valid(new Set(commands.map(({ type, name }) => `${type}${name}`)).size === commands.length);
  for (const { options = [], ...command } of commands) {
    valid(command.type === 1 ? isNamed(command) : sized(command.name, 32) && !command.description && !options.length);
    valid(options.every((option) => isNamed(option) && (option.max_length ?? 1) <= 6000));
    valid(options.every(({ required }, index) => !required || index === 0 || options[index - 1].required));
  }
}

/** The answer to a command or a form: a message, or a form. */
export function checkAnswer({ type, data }) {
  if (type === 4) return checkMessage(data);
  valid(type === 9 && sized(data.custom_id, 100) && sized(data.title, 45) && data.components.length > 0);
  for (const { type, label, component } of data.components) {
    valid(type === 18 && sized(label, 45) && component.type === 4 && sized(component.custom_id, 100));
    valid([1, 2].includes(component.style) && component.max_length <= 4000);
  }
}

export function pingsOf({ content, allowed_mentions: allowed }, repliedTo) {
  const patterns = { everyone: /@everyone|@here/g, users: /<@!?\d+>/g, roles: /<@&\d+>/g };
  const kinds = allowed ? (allowed.parse ?? []) : Object.keys(patterns);
  const replied = repliedTo && (allowed ? allowed.replied_user : true) ? [`<@${repliedTo.author.id}>`] : [];
  return [...kinds.flatMap((kind) => content.match(patterns[kind]) ?? []), ...(allowed?.users ?? []), ...replied];
}
