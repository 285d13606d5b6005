CREATE INDEX `tickets_state` ON `tickets` (`state`);--> statement-breakpoint
CREATE INDEX `triggers_audience_outcome` ON `triggers` (`audience`,`outcome`);