import { feedsToPoll, polled, receiveOwnMail, secretSeen } from "./arrivals.ts";
import { answerLetter, discardDraft, draftMail, sendDraft } from "./drafts.ts";
import { mailboxIdOf, ownerAt, ownerOfWindow } from "./mailboxes.ts";

export const mailRequests = {
  ...{ mailboxIdOf, ownerAt, ownerOfWindow, receiveOwnMail, secretSeen, feedsToPoll, polled },
  ...{ answerLetter, draftMail, sendDraft, discardDraft },
};
