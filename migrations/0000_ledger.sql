CREATE TABLE `codes` (
	`id` text PRIMARY KEY NOT NULL,
	`grants` text NOT NULL,
	`personId` text NOT NULL,
	`expiresAt` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `counters` (
	`id` text PRIMARY KEY NOT NULL,
	`value` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `effects` (
	`id` text PRIMARY KEY NOT NULL,
	`seq` integer NOT NULL,
	`space` text NOT NULL,
	`lane` text NOT NULL,
	`source` text NOT NULL,
	`threadId` text NOT NULL,
	`audience` text NOT NULL,
	`action` text NOT NULL,
	`kind` text NOT NULL,
	`text` text NOT NULL,
	`byCode` integer NOT NULL,
	`ticketId` text,
	`triggerId` text,
	`state` text NOT NULL,
	`reason` text,
	`dueAt` integer NOT NULL,
	`attempts` integer NOT NULL,
	`unsure` integer NOT NULL,
	`messageKey` text,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `effects_state` ON `effects` (`state`);--> statement-breakpoint
CREATE INDEX `effects_thread` ON `effects` (`threadId`,`seq`);--> statement-breakpoint
CREATE INDEX `effects_audience` ON `effects` (`audience`,`seq`);--> statement-breakpoint
CREATE INDEX `effects_message` ON `effects` (`messageKey`);--> statement-breakpoint
CREATE TABLE `head` (
	`id` integer PRIMARY KEY NOT NULL,
	`version` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `machines` (
	`id` text PRIMARY KEY NOT NULL,
	`space` text NOT NULL,
	`name` text NOT NULL,
	`kind` text NOT NULL,
	`ownerId` text,
	`onDemand` integer NOT NULL,
	`tokenHash` text NOT NULL,
	`offer` text,
	`online` integer NOT NULL,
	`revoked` integer NOT NULL,
	`seenAt` integer NOT NULL,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `machines_revoked` ON `machines` (`revoked`);--> statement-breakpoint
CREATE INDEX `machines_online` ON `machines` (`online`);--> statement-breakpoint
CREATE TABLE `people` (
	`id` text PRIMARY KEY NOT NULL,
	`space` text NOT NULL,
	`name` text NOT NULL,
	`role` text,
	`accounts` text NOT NULL,
	`zone` text
);
--> statement-breakpoint
CREATE TABLE `settings` (
	`id` integer PRIMARY KEY NOT NULL,
	`sealed` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `sources` (
	`id` text PRIMARY KEY NOT NULL,
	`space` text NOT NULL,
	`name` text NOT NULL,
	`readers` text NOT NULL,
	`epoch` integer NOT NULL,
	`changedAt` integer DEFAULT 0 NOT NULL,
	`personId` text,
	`mode` text NOT NULL,
	`team` integer NOT NULL,
	`bots` text NOT NULL,
	`repository` text,
	`awaiting` text,
	`greeted` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `spaces` (
	`id` text PRIMARY KEY NOT NULL,
	`paused` integer NOT NULL,
	`origin` text,
	`raised` text
);
--> statement-breakpoint
CREATE TABLE `subscriptions` (
	`id` text PRIMARY KEY NOT NULL,
	`ticketId` text NOT NULL,
	`threadId` text NOT NULL,
	`active` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `subscriptions_thread` ON `subscriptions` (`threadId`);--> statement-breakpoint
CREATE INDEX `subscriptions_ticket` ON `subscriptions` (`ticketId`);--> statement-breakpoint
CREATE TABLE `threads` (
	`id` text PRIMARY KEY NOT NULL,
	`space` text NOT NULL,
	`source` text NOT NULL,
	`title` text,
	`flat` integer NOT NULL,
	`pull` text,
	`recent` text NOT NULL,
	`awaiting` text,
	`botWakes` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tickets` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`space` text NOT NULL,
	`title` text NOT NULL,
	`note` text NOT NULL,
	`audience` text NOT NULL,
	`threadId` text NOT NULL,
	`mandate` text NOT NULL,
	`state` text NOT NULL,
	`waiting` text,
	`active` integer NOT NULL,
	`machineId` text,
	`lent` text NOT NULL,
	`inbox` text NOT NULL,
	`inboxSeq` integer NOT NULL,
	`owed` text NOT NULL,
	`work` text NOT NULL,
	`ciFixes` integer NOT NULL,
	`spent` text NOT NULL,
	`reserved` integer NOT NULL,
	`revision` integer NOT NULL,
	`briefAt` integer,
	`generation` integer NOT NULL,
	`halting` text NOT NULL,
	`status` text NOT NULL,
	`lastRequest` text,
	`summary` text,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tickets_id_unique` ON `tickets` (`id`);--> statement-breakpoint
CREATE INDEX `tickets_active` ON `tickets` (`active`);--> statement-breakpoint
CREATE INDEX `tickets_state` ON `tickets` (`state`);--> statement-breakpoint
CREATE TABLE `triggers` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`key` text NOT NULL,
	`space` text NOT NULL,
	`kind` text NOT NULL,
	`source` text NOT NULL,
	`threadId` text NOT NULL,
	`audience` text NOT NULL,
	`account` text NOT NULL,
	`from` text NOT NULL,
	`personId` text,
	`standing` text NOT NULL,
	`addressed` text NOT NULL,
	`text` text NOT NULL,
	`at` integer NOT NULL,
	`outcome` text NOT NULL,
	`reason` text NOT NULL,
	`ticketId` text,
	`detail` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `triggers_id_unique` ON `triggers` (`id`);--> statement-breakpoint
CREATE UNIQUE INDEX `triggers_key_unique` ON `triggers` (`key`);--> statement-breakpoint
CREATE INDEX `triggers_thread` ON `triggers` (`threadId`);--> statement-breakpoint
CREATE INDEX `triggers_outcome` ON `triggers` (`outcome`);--> statement-breakpoint
CREATE INDEX `triggers_audience` ON `triggers` (`audience`);--> statement-breakpoint
CREATE INDEX `triggers_audience_outcome` ON `triggers` (`audience`,`outcome`);--> statement-breakpoint
CREATE INDEX `triggers_ticket` ON `triggers` (`ticketId`);--> statement-breakpoint
CREATE TABLE `usage` (
	`id` text PRIMARY KEY NOT NULL,
	`day` text NOT NULL,
	`ticketId` text,
	`calls` integer NOT NULL,
	`input` integer NOT NULL,
	`cached` integer NOT NULL,
	`output` integer NOT NULL,
	`cost` integer NOT NULL,
	`charge` integer NOT NULL,
	`byRule` integer DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE INDEX `usage_day` ON `usage` (`day`);--> statement-breakpoint
CREATE TABLE `additions` (
	`id` text PRIMARY KEY NOT NULL,
	`role` text NOT NULL,
	`version` integer NOT NULL,
	`text` text NOT NULL,
	`by` text NOT NULL,
	`triggerId` text,
	`at` integer NOT NULL,
	`current` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `drafts` (
	`id` text PRIMARY KEY NOT NULL,
	`space` text NOT NULL,
	`mailbox` text NOT NULL,
	`audience` text NOT NULL,
	`triggerId` text NOT NULL,
	`source` text NOT NULL,
	`threadId` text NOT NULL,
	`address` text NOT NULL,
	`about` text NOT NULL,
	`text` text NOT NULL,
	`state` text NOT NULL,
	`effectId` text,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `drafts_state` ON `drafts` (`state`);--> statement-breakpoint
CREATE INDEX `drafts_effect` ON `drafts` (`effectId`);--> statement-breakpoint
CREATE TABLE `mail_files` (
	`ref` text NOT NULL,
	`piece` integer NOT NULL,
	`at` integer NOT NULL,
	`data` text NOT NULL,
	PRIMARY KEY(`ref`, `piece`)
);
--> statement-breakpoint
CREATE INDEX `mail_files_at` ON `mail_files` (`at`);--> statement-breakpoint
CREATE TABLE `mailboxes` (
	`id` text PRIMARY KEY NOT NULL,
	`space` text NOT NULL,
	`address` text,
	`secret` text,
	`inbox` text,
	`homeId` text NOT NULL,
	`feeds` text NOT NULL,
	`polledAt` integer NOT NULL,
	`trouble` text NOT NULL,
	`arrivals` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `rules` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`space` text NOT NULL,
	`text` text NOT NULL,
	`mode` text NOT NULL,
	`sources` text NOT NULL,
	`on` text NOT NULL,
	`words` text NOT NULL,
	`strangers` integer NOT NULL,
	`repository` text,
	`dailyCap` integer NOT NULL,
	`personId` text NOT NULL,
	`history` text NOT NULL,
	`acted` text NOT NULL,
	`trial` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `rules_id_unique` ON `rules` (`id`);--> statement-breakpoint
CREATE TABLE `schedules` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`space` text NOT NULL,
	`kind` text NOT NULL,
	`text` text NOT NULL,
	`cron` text,
	`zone` text NOT NULL,
	`nextAt` integer NOT NULL,
	`account` text NOT NULL,
	`triggerId` text NOT NULL,
	`source` text NOT NULL,
	`threadId` text NOT NULL,
	`audience` text NOT NULL,
	`state` text NOT NULL,
	`reason` text,
	`lastRun` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `schedules_id_unique` ON `schedules` (`id`);--> statement-breakpoint
CREATE INDEX `schedules_state` ON `schedules` (`state`);--> statement-breakpoint
CREATE TABLE `verdicts` (
	`id` text PRIMARY KEY NOT NULL,
	`ruleId` text NOT NULL,
	`version` integer NOT NULL,
	`triggerId` text NOT NULL,
	`threadId` text NOT NULL,
	`audience` text NOT NULL,
	`action` text NOT NULL,
	`quote` text NOT NULL,
	`text` text NOT NULL,
	`outcome` text NOT NULL,
	`reason` text NOT NULL,
	`ticketId` text,
	`mark` text,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `verdicts_rule` ON `verdicts` (`ruleId`);