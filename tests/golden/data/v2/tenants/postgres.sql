-- Written by commit 014d067911c991c91fa68c1099fec7f0db7920a0 through tests/golden/record. Do not edit.
CREATE SCHEMA ta;
CREATE SCHEMA tb;
CREATE TABLE validates_fences (
    name text NOT NULL COLLATE pg_catalog."C",
    issuer text NOT NULL,
    number bigint NOT NULL,
    acquisition text NOT NULL
);
CREATE TABLE validates_leases (
    name text NOT NULL COLLATE pg_catalog."C",
    issuer text NOT NULL,
    number bigint NOT NULL,
    owner text NOT NULL,
    attempt bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE validates_messages (
    inbox text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL COLLATE pg_catalog."C",
    sequence bigint,
    sent_at bigint,
    payload bytea NOT NULL,
    state bigint NOT NULL,
    "position" bigint,
    since timestamp with time zone NOT NULL,
    attempts bigint NOT NULL,
    retry_at timestamp with time zone NOT NULL,
    report bytea NOT NULL
);
CREATE TABLE validates_once (
    key text NOT NULL COLLATE pg_catalog."C",
    acquisition text NOT NULL,
    result bytea,
    finished_at timestamp with time zone
);
CREATE TABLE validates_outbox (
    outbox text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    id text NOT NULL,
    sent_at bigint,
    payload bytea NOT NULL
);
CREATE TABLE validates_outbox_streams (
    outbox text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL
);
CREATE TABLE validates_receipts (
    owner text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone NOT NULL,
    format bigint NOT NULL,
    fingerprint bytea NOT NULL,
    result bytea NOT NULL
);
CREATE TABLE validates_streams (
    inbox text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    ordering bigint NOT NULL,
    next bigint NOT NULL,
    parked bigint NOT NULL,
    dead bigint NOT NULL,
    keeps boolean
);
CREATE TABLE wallets (
    id bigint NOT NULL,
    holder text NOT NULL,
    balance bigint NOT NULL
);
CREATE TABLE ta.wallets (
    id bigint NOT NULL,
    holder text NOT NULL,
    balance bigint NOT NULL
);
CREATE TABLE tb.wallets (
    id bigint NOT NULL,
    holder text NOT NULL,
    balance bigint NOT NULL
);
INSERT INTO validates_fences VALUES ('job', 'store ae3f23a80cc1148ae109712f57f9dc50', 4, 'b456e699ada1a97fbb44fe4718c64f1c-2');
INSERT INTO validates_leases VALUES ('once 419fbeb97aedeb23', 'store 27eedbbd8050a2b02bc2b45e93c0a6e9', 1, '', 1, '2020-01-01 12:00:31.871033+00');
INSERT INTO validates_leases VALUES ('once 1dc52f6719c8e960', 'store 3a3cdd4d64ec0567a6e9bbca50d2e119', 1, '', 1, '2020-01-01 12:00:31.873951+00');
INSERT INTO validates_leases VALUES ('held', 'store 232c4aeb679e004ad66a886c49d030a5', 1, 'holder', 2, '3020-01-02 00:00:01.889405+00');
INSERT INTO validates_leases VALUES ('job', 'store ae3f23a80cc1148ae109712f57f9dc50', 4, '', 2, '2020-01-01 12:00:31.980515+00');
INSERT INTO validates_leases VALUES ('once 32df961c06f0694e', 'store a97e40d67b7a8bff55cd0ec728da14f9', 1, '', 1, '2020-01-01 12:00:31.98316+00');
INSERT INTO validates_leases VALUES ('once 3a592bf7c3e3b164', 'store 54f8e9fbd86cd4ed08aa14e1038a7080', 1, '', 1, '2020-01-01 12:00:31.985762+00');
INSERT INTO validates_messages VALUES ('billing', 'ta-1', 'ta', 1, NULL, '\x', 2, NULL, '2020-01-01 12:00:01.877764+00', 0, '1970-01-01 00:00:00+00', '\x');
INSERT INTO validates_messages VALUES ('billing', 'ta-2', 'ta', 2, NULL, '\x726566757365', 1, 2, '2020-01-01 12:00:01.879695+00', 0, '1970-01-01 00:00:00+00', '\x74007406636c6f7365647409697320636c6f736564');
INSERT INTO validates_messages VALUES ('billing', 'ta-4', 'ta', 4, NULL, '\x666f75727468', 0, 4, '2020-01-01 12:00:01.883495+00', 0, '1970-01-01 00:00:00+00', '\x74007403676170741f697420776169747320666f7220616e206561726c696572206d657373616765');
INSERT INTO validates_messages VALUES ('billing', 'ta-common', 'common', NULL, NULL, '\x', 2, NULL, '2020-01-01 12:00:01.885864+00', 0, '1970-01-01 00:00:00+00', '\x');
INSERT INTO validates_messages VALUES ('billing', 'tb-1', 'tb', 1, NULL, '\x', 2, NULL, '2020-01-01 12:00:01.989358+00', 0, '1970-01-01 00:00:00+00', '\x');
INSERT INTO validates_messages VALUES ('billing', 'tb-2', 'tb', 2, NULL, '\x726566757365', 1, 2, '2020-01-01 12:00:01.991305+00', 0, '1970-01-01 00:00:00+00', '\x74007406636c6f7365647409697320636c6f736564');
INSERT INTO validates_messages VALUES ('billing', 'tb-4', 'tb', 4, NULL, '\x666f75727468', 0, 4, '2020-01-01 12:00:01.995051+00', 0, '1970-01-01 00:00:00+00', '\x74007403676170741f697420776169747320666f7220616e206561726c696572206d657373616765');
INSERT INTO validates_messages VALUES ('billing', 'tb-common', 'common', NULL, NULL, '\x', 2, NULL, '2020-01-01 12:00:01.99744+00', 0, '1970-01-01 00:00:00+00', '\x');
INSERT INTO validates_once VALUES ('ta charge', 'd488cc7b1273149e2272b724d0ac967a-1', '\x70616964206279207461', '2020-01-01 12:00:01.872836+00');
INSERT INTO validates_once VALUES ('ta refund', '318099e676d3146e48e676863b6ca78e-1', NULL, NULL);
INSERT INTO validates_once VALUES ('tb charge', 'eb863f6f411a600e8b74e60cfe3aef1f-1', '\x70616964206279207462', '2020-01-01 12:00:01.98468+00');
INSERT INTO validates_once VALUES ('tb refund', '587a6efcc958a7d75b5cc8a173146e5d-1', NULL, NULL);
INSERT INTO validates_outbox VALUES ('mail', 'ta', 1, 'ta-mail', NULL, '\x');
INSERT INTO validates_outbox VALUES ('mail', 'common', 1, 'ta-news', NULL, '\x');
INSERT INTO validates_outbox VALUES ('mail', 'tb', 1, 'tb-mail', NULL, '\x');
INSERT INTO validates_outbox VALUES ('mail', 'common', 2, 'tb-news', NULL, '\x');
INSERT INTO validates_outbox_streams VALUES ('mail', 'ta', 1);
INSERT INTO validates_outbox_streams VALUES ('mail', 'tb', 1);
INSERT INTO validates_outbox_streams VALUES ('mail', 'common', 2);
INSERT INTO validates_receipts VALUES ('table wallets', '', 'open', '2020-01-01 12:00:01.766926+00', 1, '\xe97bece5c719d8f3d852f297a58fdf55', '\x698600740269647406686f6c646572740762616c616e636569067402696469027406686f6c64657274067075626c6963740762616c616e63656900');
INSERT INTO validates_receipts VALUES ('table wallets', '', 'top up', '2020-01-01 12:00:01.770551+00', 1, '\xce1c317605c201ea8a50ea1be461380a', '\x69800069067402696469027406686f6c64657274067075626c6963740762616c616e6365690a');
INSERT INTO validates_receipts VALUES ('batch', '', 'batch', '2020-01-01 12:00:01.772423+00', 1, '\xf9073844c5fc917e53c4d95b8885ce45', '\x69800069067402696469047406686f6c64657274067075626c6963740762616c616e6365690e');
INSERT INTO validates_receipts VALUES ('schema 2 ta.wallets', '', 'open', '2020-01-01 12:00:01.818166+00', 1, '\xb5e8efafae053bef11b201674c8cb299', '\x6906740269647406686f6c646572740762616c616e636569067402696469027406686f6c64657274027461740762616c616e63656900');
INSERT INTO validates_receipts VALUES ('schema 2 ta.wallets', '', 'top up', '2020-01-01 12:00:01.821722+00', 1, '\xce1c317605c201ea8a50ea1be461380a', '\x690069067402696469027406686f6c64657274027461740762616c616e6365690a');
INSERT INTO validates_receipts VALUES ('batch ta', '', 'batch', '2020-01-01 12:00:01.823202+00', 1, '\xf9073844c5fc917e53c4d95b8885ce45', '\x690069067402696469047406686f6c64657274027461740762616c616e6365690e');
INSERT INTO validates_receipts VALUES ('schema 2 tb.wallets', '', 'open', '2020-01-01 12:00:01.935378+00', 1, '\x4125b99d20e564ce079d88dec9c1ac4d', '\x6906740269647406686f6c646572740762616c616e636569067402696469027406686f6c64657274027462740762616c616e63656900');
INSERT INTO validates_receipts VALUES ('schema 2 tb.wallets', '', 'top up', '2020-01-01 12:00:01.938518+00', 1, '\xce1c317605c201ea8a50ea1be461380a', '\x690069067402696469027406686f6c64657274027462740762616c616e6365690a');
INSERT INTO validates_receipts VALUES ('batch tb', '', 'batch', '2020-01-01 12:00:01.939946+00', 1, '\xf9073844c5fc917e53c4d95b8885ce45', '\x690069067402696469047406686f6c64657274027462740762616c616e6365690e');
INSERT INTO validates_streams VALUES ('billing', 'ta', 4, 0, 3, 1, 1, true);
INSERT INTO validates_streams VALUES ('billing', 'tb', 4, 0, 3, 1, 1, true);
INSERT INTO validates_streams VALUES ('billing', 'common', 2, 2, 0, 0, 0, NULL);
INSERT INTO wallets VALUES (1, 'public', 5);
INSERT INTO wallets VALUES (2, 'public', 7);
INSERT INTO ta.wallets VALUES (1, 'ta', 5);
INSERT INTO ta.wallets VALUES (2, 'ta', 7);
INSERT INTO tb.wallets VALUES (1, 'tb', 5);
INSERT INTO tb.wallets VALUES (2, 'tb', 7);
ALTER TABLE ONLY validates_fences
    ADD CONSTRAINT validates_fences_pkey PRIMARY KEY (name);
ALTER TABLE ONLY validates_leases
    ADD CONSTRAINT validates_leases_pkey PRIMARY KEY (name);
ALTER TABLE ONLY validates_messages
    ADD CONSTRAINT validates_messages_pkey PRIMARY KEY (inbox, id);
ALTER TABLE ONLY validates_once
    ADD CONSTRAINT validates_once_pkey PRIMARY KEY (key);
ALTER TABLE ONLY validates_outbox
    ADD CONSTRAINT validates_outbox_pkey PRIMARY KEY (outbox, stream, sequence);
ALTER TABLE ONLY validates_outbox_streams
    ADD CONSTRAINT validates_outbox_streams_pkey PRIMARY KEY (outbox, stream);
ALTER TABLE ONLY validates_receipts
    ADD CONSTRAINT validates_receipts_pkey PRIMARY KEY (owner, scope, key);
ALTER TABLE ONLY validates_streams
    ADD CONSTRAINT validates_streams_pkey PRIMARY KEY (inbox, stream);
ALTER TABLE ONLY wallets
    ADD CONSTRAINT wallets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY ta.wallets
    ADD CONSTRAINT wallets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tb.wallets
    ADD CONSTRAINT wallets_pkey PRIMARY KEY (id);
CREATE INDEX validates_messages_idx_22d5d32bc43d7238 ON validates_messages USING btree (inbox, state, since, inbox, id);
CREATE INDEX validates_messages_idx_a3462a7727328377 ON validates_messages USING btree (inbox, state, stream, "position", inbox, id);
CREATE INDEX validates_once_idx_9ba3e187f619bc2e ON validates_once USING btree (finished_at, key);
CREATE INDEX validates_receipts_idx_d27c6b176a9a8e24 ON validates_receipts USING btree (owner, created_at, owner, scope, key);
CREATE INDEX validates_streams_idx_a92ea0c827ea8cc4 ON validates_streams USING btree (inbox, keeps, stream, inbox, stream);
