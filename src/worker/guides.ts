/** What a repository tells those who work on it. All of it comes from the base branch. */
import { spill, tag } from "../agent/markup.ts";
import type { MandatedRepository } from "../core/records.ts";
import { findGuides, GUIDE, type Guides } from "../protocol/guides.ts";
import { LOCAL_REPOSITORY } from "../protocol/jobs.ts";
import type { Session } from "./context.ts";

const GUIDE_CHARS = 12_000;
const MAX_FOLDERS_NAMED = 20;

export const guide = (repository: string, file: string, text: string | undefined, maxChars = GUIDE_CHARS): string[] =>
  text?.trim() ? [tag("guide", { repository, file }, spill(text.trim(), maxChars))] : [];

export const guidesIn = ({ store }: Session, repository: string): Guides =>
  store.kept(`guides ${repository}`) ?? { skills: [], folders: [] };

/** Keeps what was found, and gives the opening a line for each skill. */
export function introduce({ store }: Session, repository: string, found: Guides | undefined): string[] {
  if (!found) return [];
  store.keep(`guides ${repository}`, found);
  const { skills, folders } = found;
  const named = [...folders.slice(0, MAX_FOLDERS_NAMED), ...(folders.length > MAX_FOLDERS_NAMED ? ["others"] : [])];
  const lines = [
    skills.length > 0 && 'Before work that one of these skills covers, read it with the tool skill {"name"}:',
    ...skills.map(({ name, about }) => `- ${name}: ${about}`),
    named.length > 0 && `${named.join(", ")}: each has an ${GUIDE}, shown when you first read or change a file there.`,
  ];
  return guide(repository, "index", lines.filter(Boolean).join("\n"));
}

export async function surveyOnGitHub(session: Session, { name, pull }: MandatedRepository): Promise<string[]> {
  const { forge } = session;
  if (!forge || name === LOCAL_REPOSITORY) return [];
  const read = async (path: string): Promise<string> => (await forge.read(name, path, pull?.base)) ?? "";
  return introduce(session, name, await findGuides(await forge.paths(name, pull?.base), read));
}
