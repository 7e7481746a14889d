-- A crawl file as format 1 wrote it. Never edit this.
PRAGMA application_id = 1348944754;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE bodies (
    id     INTEGER PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    zstd   BLOB NOT NULL
);
INSERT INTO "bodies" VALUES(1,X'63EA5D91BD449B0C4F69FDEA91218DFCCB66D833C40B46C0825174865D7CBE29',X'28B52FFD20A53D0300D285131890391D5576A1B4591089CD7ECD44474C9317208EDDEEA209C656F5311404FC9264890F2C807988259F23D030B6AA0F3AAC23385C398CD50BC242B5FA8404FF12C91AD9EB4B7998274B1A10150D080072D2DD5302155176AE966259CF81BF8C25595902');
INSERT INTO "bodies" VALUES(2,X'BA8A9FDFC308E2CF6A168261E401D63F1FC436F1DF5A8C49DFD99DB0832FE970',X'28B52FFD204A1D020074033C21646F63747970652068746D6C3E3C6561643E3C7469746C653E436166C3A93C2F3C2F626F64793E3C703E436F666665652E3C2F703E03003E07067304C90A18');
CREATE TABLE checks (
    run        INTEGER NOT NULL REFERENCES runs,
    url        TEXT NOT NULL,
    state      TEXT NOT NULL,
    reason     TEXT,
    message    TEXT,
    status     INTEGER,
    location   TEXT,
    checked_at REAL NOT NULL,
    PRIMARY KEY (run, url)
) WITHOUT ROWID;
CREATE TABLE responses (
    id           INTEGER PRIMARY KEY,
    run          INTEGER NOT NULL REFERENCES runs,
    status       INTEGER NOT NULL,
    headers      TEXT NOT NULL,
    content_type TEXT NOT NULL,
    encoding     TEXT NOT NULL,
    sha256       BLOB REFERENCES bodies (sha256),
    size         INTEGER NOT NULL,
    fetched_at   REAL NOT NULL,
    seconds      REAL NOT NULL,
    source       TEXT NOT NULL
);
INSERT INTO "responses" VALUES(1,1,200,'[["Server","Werkzeug/3.1.9 Python/3.11.7"],["Date","Fri, 25 Dec 2026 04:55:01 GMT"],["Content-Type","text/html"],["Content-Length","165"],["Connection","close"]]','text/html','windows-1252',X'63EA5D91BD449B0C4F69FDEA91218DFCCB66D833C40B46C0825174865D7CBE29',165,1.79817450123427677159e+09,4.98380699991685105487e-03,'network');
INSERT INTO "responses" VALUES(2,1,404,'[["Server","Werkzeug/3.1.9 Python/3.11.7"],["Date","Fri, 25 Dec 2026 04:55:01 GMT"],["Content-Type","text/plain; charset=utf-8"],["Content-Length","9"],["Connection","close"]]','text/plain','',NULL,0,1.79817450123950123785e+09,3.23813200020595104433e-03,'network');
INSERT INTO "responses" VALUES(3,1,302,'[["Server","Werkzeug/3.1.9 Python/3.11.7"],["Date","Fri, 25 Dec 2026 04:55:01 GMT"],["Location","/cafe"],["Content-Type","text/html"],["Content-Length","0"],["Connection","close"]]','text/html','',NULL,0,1.79817450124193501477e+09,2.05354500030807685106e-03,'network');
INSERT INTO "responses" VALUES(4,1,200,'[["Server","Werkzeug/3.1.9 Python/3.11.7"],["Date","Fri, 25 Dec 2026 04:55:01 GMT"],["Content-Type","text/html"],["Content-Length","74"],["Connection","close"]]','text/html','utf-8',X'BA8A9FDFC308E2CF6A168261E401D63F1FC436F1DF5A8C49DFD99DB0832FE970',74,1.79817450124821329119e+09,1.94013500004075467586e-03,'network');
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    state      TEXT NOT NULL,
    started_at REAL NOT NULL,
    seconds    REAL NOT NULL DEFAULT 0,
    seeds      TEXT NOT NULL,
    settings   TEXT NOT NULL
);
INSERT INTO "runs" VALUES(1,'finished',1.79817450121372222901e+09,0.035,'["http://example.org/"]','{"processes": 0, "threads": 1, "start_method": null, "order": "random", "random_seed": null, "scope": "site", "include": [], "exclude": [], "no_query": false, "sitemap": false, "text_links": false, "max_pages": null, "max_depth": null, "max_time": null, "max_pages_per_host": null, "per_host": null, "delay": 0.0, "ignore_robots": false, "ignore_nofollow": false, "ignore_traps": false, "timeout": 30.0, "retries": 2, "max_size": 33554432, "encoding": null, "user_agent": "pagecrawl/0.1.0", "cookies": null, "no_cookies": false, "ca_bundle": null, "insecure": false, "allow_private": true, "db": "example.org.crawl", "resume": false, "restart": false, "refresh": false, "keep_runs": 2, "cache_expires": 2592000.0, "offline": false}');
CREATE TABLE urls (
    run      INTEGER NOT NULL REFERENCES runs,
    url      TEXT NOT NULL,
    state    TEXT NOT NULL,
    depth    INTEGER NOT NULL,
    referrer TEXT,
    kind     TEXT NOT NULL,
    reason   TEXT,
    message  TEXT,
    response INTEGER REFERENCES responses,
    location TEXT,
    noindex  INTEGER NOT NULL,
    PRIMARY KEY (run, url)
) WITHOUT ROWID;
INSERT INTO "urls" VALUES(1,'http://example.org/','page',0,NULL,'page',NULL,NULL,1,NULL,0);
INSERT INTO "urls" VALUES(1,'http://example.org/cafe','page',1,'http://example.org/old','page',NULL,NULL,4,NULL,0);
INSERT INTO "urls" VALUES(1,'http://example.org/gone','failed',1,'http://example.org/','page','http','HTTP 404 Not Found',2,NULL,0);
INSERT INTO "urls" VALUES(1,'http://example.org/old','redirect',1,'http://example.org/','page',NULL,NULL,3,'http://example.org/cafe',0);
INSERT INTO "urls" VALUES(1,'mailto:a@example.org','skipped',1,'http://example.org/','page','mailto:',NULL,NULL,NULL,0);
CREATE VIEW visits AS
    SELECT urls.run, url, state, depth, referrer, kind, reason, message, location, noindex,
           status, headers, content_type, encoding, sha256, size, fetched_at, seconds, source
    FROM urls LEFT JOIN responses ON responses.id = urls.response;
CREATE VIEW pages AS
    SELECT * FROM visits WHERE run = (SELECT max(id) FROM runs) AND state = 'page';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
COMMIT;
