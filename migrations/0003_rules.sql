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
CREATE INDEX `verdicts_rule` ON `verdicts` (`ruleId`);--> statement-breakpoint
ALTER TABLE `usage` ADD `byRule` integer DEFAULT false NOT NULL;