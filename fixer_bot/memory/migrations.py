"""The store's layout. Version N is the first N migrations applied in order; a released one is never edited.

Times are ISO 8601 in UTC, and lists are JSON. Text is masked; `kept` and `blobs` hold raw bytes.
"""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY,
            started TEXT NOT NULL,
            issue_key TEXT NOT NULL,    -- the same for every run on one issue
            title TEXT NOT NULL,
            request TEXT NOT NULL,      -- JSON: the issue and the options, to review the patch again
            branch TEXT,
            head TEXT,                  -- the commit that the run started on
            generator TEXT NOT NULL,
            outcome TEXT,               -- NULL while the run lasts, and if it was killed
            stop_reason TEXT,
            reason TEXT NOT NULL,
            usd REAL,                   -- NULL where a price is unknown
            tokens INTEGER NOT NULL,
            seconds REAL NOT NULL,
            recheck_of TEXT             -- the run whose approval this one reviewed
        )""",
        "CREATE INDEX runs_by_time ON runs (started)",
        """CREATE TABLE attempts (
            run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
            number INTEGER NOT NULL,
            generator TEXT NOT NULL,
            kind TEXT NOT NULL,
            summary TEXT NOT NULL,
            score REAL NOT NULL,
            fingerprint TEXT NOT NULL,
            paths TEXT NOT NULL,
            patch TEXT NOT NULL,
            PRIMARY KEY (run, number)
        )""",
        "CREATE INDEX attempts_by_fingerprint ON attempts (fingerprint)",
        """CREATE TABLE verdicts (
            run TEXT NOT NULL,
            attempt INTEGER NOT NULL,
            position INTEGER NOT NULL,
            name TEXT NOT NULL,
            ran TEXT NOT NULL,
            detail TEXT NOT NULL,
            evidence TEXT NOT NULL,
            score REAL,
            seconds REAL NOT NULL,
            PRIMARY KEY (run, attempt, position),
            FOREIGN KEY (run, attempt) REFERENCES attempts ON DELETE CASCADE
        )""",
        """CREATE TABLE findings (
            run TEXT NOT NULL,
            attempt INTEGER NOT NULL,
            verdict INTEGER NOT NULL,
            position INTEGER NOT NULL,
            rule TEXT NOT NULL,
            severity TEXT NOT NULL,
            path TEXT,
            line INTEGER,
            message TEXT NOT NULL,
            hint TEXT NOT NULL,
            needs_approval INTEGER NOT NULL,
            PRIMARY KEY (run, attempt, verdict, position),
            FOREIGN KEY (run, attempt, verdict) REFERENCES verdicts ON DELETE CASCADE
        )""",
        """CREATE TABLE steps (
            run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
            position INTEGER NOT NULL,
            at REAL NOT NULL,           -- seconds since the run started
            event TEXT NOT NULL,
            data TEXT NOT NULL,
            PRIMARY KEY (run, position)
        )""",
        """CREATE TABLE actions (
            id INTEGER PRIMARY KEY,
            run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
            at TEXT NOT NULL,
            action TEXT NOT NULL,       -- written, approved, rejected, undone or closed
            reason TEXT NOT NULL,
            worktree TEXT NOT NULL      -- its git directory, relative to the common one
        )""",
        "CREATE INDEX actions_by_run ON actions (run)",
        """CREATE TABLE kept (
            run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
            base TEXT NOT NULL,         -- the id of the tree that the patch was reviewed on
            fingerprint TEXT NOT NULL,
            patch BLOB NOT NULL
        )""",
        "CREATE TABLE blobs (sha256 TEXT PRIMARY KEY, zlib BLOB NOT NULL)",
        """CREATE TABLE kept_files (
            run TEXT NOT NULL REFERENCES kept ON DELETE CASCADE,
            path BLOB NOT NULL,
            mode TEXT NOT NULL,
            before TEXT NOT NULL REFERENCES blobs,
            PRIMARY KEY (run, path)
        )""",
        "CREATE INDEX kept_files_by_blob ON kept_files (before)",
        """CREATE TABLE entries (
            number INTEGER PRIMARY KEY, -- the row of `search`
            id TEXT NOT NULL UNIQUE,
            kind TEXT NOT NULL,         -- note, decision, refusal or run
            origin TEXT NOT NULL,       -- person, retro, agent, run or forge
            created TEXT NOT NULL,
            text TEXT NOT NULL,
            why TEXT NOT NULL,
            category TEXT NOT NULL,
            tags TEXT NOT NULL,
            rejected TEXT NOT NULL,
            files TEXT NOT NULL,
            run TEXT NOT NULL,          -- perhaps a teammate's, so no reference
            issue_key TEXT NOT NULL,
            fingerprint TEXT NOT NULL
        )""",
        "CREATE INDEX entries_by_kind ON entries (kind, created)",
        "CREATE VIRTUAL TABLE search USING fts5 (text, labels, detail, tokenize = 'porter unicode61')",
    ),
    (
        "ALTER TABLE verdicts ADD COLUMN proof TEXT NOT NULL DEFAULT '[]'",  # pairs of kind and detail
        "ALTER TABLE verdicts ADD COLUMN unchecked TEXT NOT NULL DEFAULT '[]'",
        # The summary of a run that passed and wrote nothing used to call it fixed.
        """UPDATE entries SET category = 'dry_run', why = 'dry_run' || substr(why, length('fixed') + 1)
        WHERE kind = 'run' AND category = 'fixed'
            AND run IN (SELECT id FROM runs EXCEPT SELECT run FROM actions)""",
    ),
)
