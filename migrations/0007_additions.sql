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
