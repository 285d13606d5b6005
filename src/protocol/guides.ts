/** Which of a repository's files are skills or guides of a folder. The cloud looks on GitHub, and the daemon in a mirror. */
import * as z from "zod";

export const GUIDE = "AGENTS.md";
export const SKILL = "SKILL.md";

const MAX_SKILLS = 30;
const MAX_NESTED = 200;
const MAX_PATH_CHARS = 300;
const MAX_ABOUT_CHARS = 300;
const IS_SKILL = /^(\.(agents|claude|codex|github)\/)?skills\/[^/]+\/SKILL\.md$/;
/** Other people's code brings its own guides along. */
const IS_VENDORED = /(^|\/)(node_modules|vendor|third_party)\//;

const path = z.string().max(MAX_PATH_CHARS);

export const Guides = z.object({
  skills: z.array(z.object({ name: path, path, about: z.string().max(MAX_ABOUT_CHARS) })).max(MAX_SKILLS),
  /** The folders below the root that have an AGENTS.md, each with its closing slash. */
  folders: z.array(path).max(MAX_NESTED),
});

export type Guides = z.infer<typeof Guides>;

/** The `description` of a skill's front matter on one line, or else its first line of text. */
export function aboutSkill(text: string): string {
  const [, front = "", body = text] = text.replaceAll("\r", "").match(/^\uFEFF?---\n(.*?\n)---(.*)$/s) ?? [];
  const described = front.match(/^description:[ \t]*(?:[>|][+-]?)?(.*(?:\n(?:[ \t].*)?$)*)/m)?.[1]?.trim();
  const about = described?.replace(/^(["'])(.*)\1$/s, "$2") || body.match(/^[^#\s].*/m)?.[0] || "";
  return about.replace(/\s+/g, " ").slice(0, MAX_ABOUT_CHARS).toWellFormed();
}

export async function findGuides(paths: string[], read: (path: string) => Promise<string>): Promise<Guides> {
  const own = paths.filter((each) => each.length <= MAX_PATH_CHARS && !IS_VENDORED.test(each)).sort();
  const byName = new Map(own.filter((each) => IS_SKILL.test(each)).map((each) => [each.split("/").at(-2) ?? "", each]));
  const skills = [...byName]
    .slice(0, MAX_SKILLS)
    .map(async ([name, path]) => ({ name, path, about: aboutSkill(await read(path)) }));
  const nested = own.filter((each) => each.endsWith(`/${GUIDE}`)).slice(0, MAX_NESTED);
  return { skills: await Promise.all(skills), folders: nested.map((each) => each.slice(0, -GUIDE.length)) };
}
