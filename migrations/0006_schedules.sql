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
ALTER TABLE `people` ADD `zone` text;