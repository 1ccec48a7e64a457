-- What `connect` learned about the hosted server's tools. It is plain JSON, since
-- the tool list is made without the keyring; the keyring holds its hash.
CREATE TABLE hosted_connections (commerce TEXT PRIMARY KEY, pinned TEXT NOT NULL) STRICT, WITHOUT ROWID;
