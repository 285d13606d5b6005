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
