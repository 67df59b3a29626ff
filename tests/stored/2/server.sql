BEGIN TRANSACTION;
CREATE TABLE narness_editions (
	number INTEGER NOT NULL, 
	workspace TEXT NOT NULL, 
	rule TEXT NOT NULL, 
	body TEXT NOT NULL, 
	since INTEGER NOT NULL, 
	only_in TEXT, 
	until INTEGER, 
	PRIMARY KEY (number), 
	FOREIGN KEY(workspace) REFERENCES narness_workspaces (id)
);
INSERT INTO "narness_editions" VALUES(1,'dfb222025092a570','cents','{"format": 1, "id": "cents", "version": 1, "status": "approved", "text": "Keep prices in cents", "proposed_by": "owner", "decided_by": "owner"}',1,NULL,NULL);
CREATE TABLE narness_filters (
	number INTEGER NOT NULL, 
	workspace TEXT NOT NULL, 
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	body TEXT NOT NULL, 
	proposed_by TEXT, 
	confidence DOUBLE NOT NULL, 
	complaints INTEGER NOT NULL, 
	uses BIGINT NOT NULL, 
	saved BIGINT NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (workspace, id), 
	FOREIGN KEY(workspace) REFERENCES narness_workspaces (id)
);
INSERT INTO "narness_filters" VALUES(1,'dfb222025092a570','pytest','approved','{"id": "pytest", "command": "\\bpy\\.?test(?:\\s|$)", "opening": "^=+ test session starts", "keep": ["^TOTAL\\s"], "strip": ["^\\S+::.* PASSED +\\[ *\\d+%\\]$|^(?:\\[gw\\d+\\] \\[ *\\d+%\\] )?PASSED |^(?:\\S+\\.py )?[.s]+ +\\[ *\\d+%\\]$|^(?:cachedir|plugins): "], "begin": "^_+ \\S.* _+$", "end": "^=+ .* =+$", "content": false, "fold": true}',NULL,1.0,0,0,0);
CREATE TABLE narness_history (
	number INTEGER NOT NULL, 
	workspace TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	member TEXT NOT NULL, 
	action TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	reason TEXT NOT NULL, text TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (number), 
	FOREIGN KEY(workspace) REFERENCES narness_workspaces (id)
);
INSERT INTO "narness_history" VALUES(1,'dfb222025092a570',1798271445.060899,'owner','proposed','cents','','Keep prices in cents');
INSERT INTO "narness_history" VALUES(2,'dfb222025092a570',1798271445.0920336,'owner','approved','cents','','Keep prices in cents');
CREATE TABLE narness_misses (
	number INTEGER NOT NULL, 
	workspace TEXT NOT NULL, 
	command TEXT NOT NULL, 
	uses BIGINT NOT NULL, 
	characters BIGINT NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (workspace, command), 
	FOREIGN KEY(workspace) REFERENCES narness_workspaces (id)
);
CREATE TABLE narness_receipts (
	number INTEGER NOT NULL, 
	workspace TEXT NOT NULL, 
	member TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	rule TEXT NOT NULL, 
	duplicate BOOLEAN NOT NULL, repository TEXT, 
	PRIMARY KEY (number), 
	UNIQUE (workspace, member, "key"), 
	FOREIGN KEY(workspace) REFERENCES narness_workspaces (id)
);
INSERT INTO "narness_receipts" VALUES(1,'dfb222025092a570','owner','c1622647e0850ffa79c17cf2cb9cc4ae','cents',0,'shop');
CREATE TABLE narness_rules (
	number INTEGER NOT NULL, 
	workspace TEXT NOT NULL, 
	id TEXT NOT NULL, 
	repository TEXT NOT NULL, 
	status TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (workspace, id), 
	FOREIGN KEY(workspace) REFERENCES narness_workspaces (id)
);
INSERT INTO "narness_rules" VALUES(1,'dfb222025092a570','cents','shop','approved','{"format": 1, "id": "cents", "version": 1, "status": "approved", "text": "Keep prices in cents", "proposed_by": "owner", "decided_by": "owner"}');
CREATE TABLE narness_tokens (
	number INTEGER NOT NULL, 
	workspace TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	member TEXT NOT NULL, 
	role TEXT NOT NULL, 
	revoked BOOLEAN NOT NULL, 
	created DOUBLE NOT NULL, from_start BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (number), 
	FOREIGN KEY(workspace) REFERENCES narness_workspaces (id), 
	UNIQUE (hash)
);
INSERT INTO "narness_tokens" VALUES(1,'dfb222025092a570','48a1f13378e3f85ffaea27cc92a0d8669f95596145c33d0c7b498857901ca476','owner','owner',0,1798271444.1892777,1);
CREATE TABLE narness_use (
	number INTEGER NOT NULL, 
	workspace TEXT NOT NULL, 
	member TEXT NOT NULL, 
	clone TEXT NOT NULL, 
	rule TEXT NOT NULL, 
	delivered INTEGER NOT NULL, 
	caught INTEGER NOT NULL, 
	corrected INTEGER NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (workspace, member, clone, rule), 
	FOREIGN KEY(workspace) REFERENCES narness_workspaces (id)
);
CREATE TABLE narness_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT narness_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "narness_version" VALUES('2');
CREATE TABLE narness_visits (
	hash TEXT NOT NULL, 
	token INTEGER NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY (hash), 
	FOREIGN KEY(token) REFERENCES narness_tokens (number)
);
CREATE TABLE narness_workspaces (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	filter_revision INTEGER NOT NULL, 
	learning BOOLEAN NOT NULL, 
	send_quotes BOOLEAN NOT NULL, 
	share_rules BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
INSERT INTO "narness_workspaces" VALUES('dfb222025092a570','team',1,10,0,1,1);
CREATE INDEX ix_narness_tokens_workspace ON narness_tokens (workspace);
CREATE INDEX ix_narness_rules_workspace ON narness_rules (workspace);
CREATE INDEX ix_narness_receipts_workspace ON narness_receipts (workspace);
CREATE INDEX ix_narness_editions_workspace ON narness_editions (workspace);
CREATE INDEX ix_narness_history_workspace ON narness_history (workspace);
CREATE INDEX ix_narness_use_workspace ON narness_use (workspace);
CREATE INDEX ix_narness_filters_workspace ON narness_filters (workspace);
CREATE INDEX ix_narness_misses_workspace ON narness_misses (workspace);
COMMIT;
