import type { JSX } from "preact";
import { Page } from "../parts.tsx";

export const NeedsYou = (): JSX.Element => <Page title="Needs you" />;
