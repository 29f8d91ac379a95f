"""The tables. A later format adds a script to `MIGRATIONS` and never edits an earlier one."""

APPLICATION_ID = 0x45444744  # "EDGD"

MIGRATIONS = [
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

    CREATE TABLE definitions (digest TEXT PRIMARY KEY, body TEXT NOT NULL);

    CREATE TABLE runs (
        no INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        workflow TEXT NOT NULL,
        thread TEXT,
        definition TEXT,
        options TEXT NOT NULL,
        created REAL NOT NULL,
        updated REAL NOT NULL,
        uptime REAL NOT NULL,
        boot TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'queued',
        waiting_for TEXT,
        outcome TEXT,
        reason TEXT,
        -- Whether later runs of the thread continue from it, and the checkpoint that it continues.
        heads INTEGER NOT NULL,
        base_run INTEGER,
        base_seq INTEGER
    );
    CREATE INDEX open_runs ON runs (no) WHERE status IN ('queued', 'running', 'waiting');
    CREATE INDEX thread_runs ON runs (thread, no) WHERE thread IS NOT NULL;
    CREATE INDEX based_runs ON runs (base_run) WHERE base_run IS NOT NULL;

    -- Clustered, with no index beside it, so that a step dirties one page.
    CREATE TABLE entries (
        run INTEGER NOT NULL,
        seq INTEGER NOT NULL,
        uptime REAL NOT NULL,
        wall REAL NOT NULL,
        role INTEGER NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (run, seq)
    ) WITHOUT ROWID;

    CREATE TABLE snapshots (
        run INTEGER NOT NULL,
        seq INTEGER NOT NULL,
        state TEXT NOT NULL,
        UNIQUE (run, seq)
    );

    -- Limits and doubts read this table, which is why pruning a run leaves it alone.
    CREATE TABLE intents (
        no INTEGER PRIMARY KEY,
        wiring TEXT NOT NULL,
        tool TEXT NOT NULL,
        name TEXT NOT NULL,
        effect TEXT NOT NULL,
        args TEXT NOT NULL,
        run TEXT NOT NULL,
        task TEXT NOT NULL,
        slot TEXT NOT NULL,
        uptime REAL NOT NULL,
        timeout REAL NOT NULL,
        open INTEGER NOT NULL DEFAULT 1,
        answered INTEGER NOT NULL DEFAULT 0,
        repaired INTEGER NOT NULL DEFAULT 0,
        rearmed INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX tool_intents ON intents (wiring, tool);
    CREATE INDEX open_intents ON intents (run) WHERE open;

    CREATE TABLE switches (name TEXT PRIMARY KEY, note TEXT NOT NULL) WITHOUT ROWID;

    CREATE TABLE audit (no INTEGER PRIMARY KEY, body TEXT NOT NULL, hash TEXT NOT NULL);

    CREATE TABLE memory (
        namespace TEXT NOT NULL,
        key TEXT NOT NULL,
        value TEXT NOT NULL,
        updated REAL NOT NULL,
        expires REAL,
        UNIQUE (namespace, key)
    );
    """,
    """
    CREATE TABLE incidents (
        no INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        workflow TEXT NOT NULL,
        open INTEGER NOT NULL,
        body TEXT NOT NULL
    );
    CREATE INDEX workflow_incidents ON incidents (workflow, no);

    CREATE TABLE outbox (no INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL);
    CREATE TABLE recipients (name TEXT PRIMARY KEY, told INTEGER NOT NULL) WITHOUT ROWID;
    """,
    """
    -- What the call acted on. Empty for the whole device, which counts against every resource.
    ALTER TABLE intents ADD COLUMN resource TEXT NOT NULL DEFAULT '';
    UPDATE intents SET resource = coalesce(args ->> iif(tool = 'rebind_usb', 'port', 'unit'), '')
    WHERE wiring = 'host' AND json_valid(args)
        AND tool IN ('start_unit', 'stop_unit', 'restart_unit', 'rebind_usb');
    """,
    """
    -- For search by meaning. Plain blobs, so that the store opens without sqlite-vec.
    CREATE TABLE vectors (namespace TEXT NOT NULL, key TEXT NOT NULL, vector BLOB NOT NULL);
    CREATE INDEX item_vectors ON vectors (namespace, key);
    CREATE TRIGGER forget_vectors AFTER DELETE ON memory BEGIN
        DELETE FROM vectors WHERE namespace = old.namespace AND key = old.key;
    END;

    ALTER TABLE runs ADD COLUMN trace_due INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX untraced_runs ON runs (no) WHERE trace_due;
    """,
]
