CREATE TABLE `settings` (
	`id` integer PRIMARY KEY NOT NULL,
	`sealed` text NOT NULL
);
