-- The checksum of events. Commits of format 1 have none.
ALTER TABLE commits ADD COLUMN sum INTEGER;
