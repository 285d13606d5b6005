CREATE VIRTUAL TABLE search USING fts5(text, content='', contentless_delete=1, tokenize='porter unicode61');
--> statement-breakpoint
INSERT INTO head (id, version) VALUES (1, 0);
