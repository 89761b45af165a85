-- One row: the highest runs.seq that has been removed. A process may still hold a removed run's number, so none is given out twice.
CREATE TABLE removed (seq INTEGER NOT NULL);
INSERT INTO removed VALUES (0);
