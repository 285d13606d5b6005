/** What an interaction is answered with at once. All else is posted later, as the bot. */
import { MAX_MESSAGE_CHARS, QUIET } from "./render.ts";

const MESSAGE = 4;
const MODAL = 9;
const LABEL = 18;
const TEXT_INPUT = 4;
const PARAGRAPH = 2;
const EPHEMERAL = 1 << 6;

export const PONG = { type: 1 };

/** Discord does not show the channel what was typed into a command, so we do. */
export const echo = (text: string) => ({
  type: MESSAGE,
  data: { ...QUIET, content: text.slice(0, MAX_MESSAGE_CHARS).toWellFormed() },
});

/** Only the sender sees it. */
export const aside = (content: string) => ({
  type: MESSAGE,
  data: { ...QUIET, content, flags: QUIET.flags | EPHEMERAL },
});

/** Asks for the words of a reply. The form's id is that of the message replied to. */
export const replyForm = (id: string) => ({
  type: MODAL,
  data: {
    custom_id: id,
    title: "Reply to Frontdesk",
    components: [
      {
        type: LABEL,
        label: "Your reply",
        component: { type: TEXT_INPUT, custom_id: "text", style: PARAGRAPH, max_length: MAX_MESSAGE_CHARS },
      },
    ],
  },
});
