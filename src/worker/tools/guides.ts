/** Skills, and the guides of folders, are read only when the work reaches them. */
import { posix } from "node:path";
import * as z from "zod";
import type { Tools } from "../../agent/tools.ts";
import { ignoreRefusal, refuse } from "../../core/books.ts";
import type { MandatedRepository } from "../../core/records.ts";
import { GUIDE, SKILL } from "../../protocol/guides.ts";
import { LOCAL_REPOSITORY, MAX_RESULT_BYTES } from "../../protocol/jobs.ts";
import { type CallContext, firstTime, repositoryNamed } from "../context.ts";
import { guide, guidesIn } from "../guides.ts";
import { jobResult } from "../jobs.ts";
import { rareTool } from "../toolbox.ts";
import { onGitHub } from "./recall.ts";

/** How an absolute path in a workspace begins. */
const WORK_FOLDER = /^\/.*\/box\/work\//;

async function readOnBase(context: CallContext, { name, pull }: MandatedRepository, path: string): Promise<string> {
  if (name !== LOCAL_REPOSITORY) return onGitHub(context, (forge) => forge.read(name, path, pull?.base));
  const { status, output } = jobResult(context, { op: "show", repository: name, path }, path);
  return (status === "ok" && output) || refuse(`${path} could not be read on the base branch. ${output}`);
}

/** The guides of the folders that hold a path, outermost first. */
function guidesOver(context: CallContext, path: string): { repository: MandatedRepository; file: string }[] {
  const { repositories } = context.store.briefing.ticket.mandate;
  const inWork = posix.normalize(`${path}/`).replace(WORK_FOLDER, "");
  return repositories.flatMap((repository) => {
    const { name } = repository;
    const root = repositories.length > 1 ? `${name}/` : WORK_FOLDER.test(path) ? `${posix.basename(name)}/` : "";
    return guidesIn(context, name)
      .folders.filter((folder) => inWork.startsWith(root + folder))
      .sort((a, b) => a.length - b.length)
      .map((folder) => ({ repository, file: folder + GUIDE }));
  });
}

/** Puts before a file operation's result each guide over that file which the model does not have in its window. */
export async function withGuides(context: CallContext, path: string, act: () => Promise<string>): Promise<string> {
  const { told, window } = context.store.state;
  const texts = new Map<string, string[]>();
  for (const { repository, file } of guidesOver(context, path)) {
    const key = `guide ${window.from} ${repository.name} ${file}`;
    const text = !told.includes(key) && (await readOnBase(context, repository, file).catch(ignoreRefusal));
    if (text) texts.set(key, guide(repository.name, file, text));
  }
  const result = await act();
  for (const key of texts.keys()) firstTime(context, key);
  return [...[...texts.values()].flat(), result].join("\n");
}

export const guideTools: Tools<CallContext> = {
  skill: rareTool(
    "Read a skill, or a file that it refers to.",
    {
      name: z.string().trim(),
      file: z.string().min(1).optional().describe("Relative to the skill's folder"),
      repository: z.string().optional(),
    },
    async ({ name, file = SKILL, repository: named }, context) => {
      const repositories = named
        ? [repositoryNamed(context, named)]
        : context.store.briefing.ticket.mandate.repositories;
      const all = repositories.flatMap((repository) =>
        guidesIn(context, repository.name).skills.map((skill) => ({ ...skill, repository })),
      );
      const skill =
        all.find((each) => each.name === name) ??
        refuse(`There is no skill ${name}. There are: ${all.map((each) => each.name).join(", ") || "none"}.`);
      const folder = `${posix.dirname(skill.path)}/`;
      const path = posix.join(folder, file);
      if (!path.startsWith(folder)) refuse(`${file} is outside the skill's folder.`);
      const text = await readOnBase(context, skill.repository, path);
      return guide(skill.repository.name, path, text, MAX_RESULT_BYTES)[0] ?? `${path} is empty.`;
    },
  ),
};
