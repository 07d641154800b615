CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    parent_session_id TEXT,
    title TEXT NOT NULL,
    message_count INTEGER NOT NULL DEFAULT 0 CHECK (message_count >= 0),
    prompt_tokens  INTEGER NOT NULL DEFAULT 0 CHECK (prompt_tokens >= 0),
    completion_tokens  INTEGER NOT NULL DEFAULT 0 CHECK (completion_tokens>= 0),
    cost REAL NOT NULL DEFAULT 0.0 CHECK (cost >= 0.0),
    updated_at INTEGER NOT NULL,
    created_at INTEGER NOT NULL
, summary_message_id TEXT, todos TEXT);
CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL,
    role TEXT NOT NULL,
    parts TEXT NOT NULL default '[]',
    model TEXT,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    finished_at INTEGER, provider TEXT, is_summary_message INTEGER DEFAULT 0 NOT NULL,
    FOREIGN KEY (session_id) REFERENCES sessions (id) ON DELETE CASCADE
);
INSERT INTO sessions VALUES('4f3c6693-5e95-4fc0-b53c-9e03b821b595',NULL,'Mock session',18,41903,369,0.0,1798687616,1798687577,NULL,NULL);
INSERT INTO messages VALUES('4fa36acf-d265-46ab-a6eb-958ddf92208d','4f3c6693-5e95-4fc0-b53c-9e03b821b595','user','[{"type":"text","data":{"text":"hello"}},{"type":"finish","data":{"reason":"stop","time":0}}]','',1798687577,1798687577,NULL,NULL,0);
INSERT INTO messages VALUES('2e6a3f85-89a7-487d-897c-ce838be0ac36','4f3c6693-5e95-4fc0-b53c-9e03b821b595','assistant','[{"type":"text","data":{"text":"PONG"}},{"type":"finish","data":{"reason":"end_turn","time":1798687577}}]','mock-1',1798687577,1798687577,1798687577,'mock',0);
INSERT INTO messages VALUES('1cb3a998-a7a5-4f49-8972-50519e56764e','4f3c6693-5e95-4fc0-b53c-9e03b821b595','user','[{"type":"text","data":{"text":"go [shell]"}},{"type":"finish","data":{"reason":"stop","time":0}}]','',1798687580,1798687580,NULL,NULL,0);
INSERT INTO messages VALUES('8875b651-da3a-4a72-8855-1f98ec2281f2','4f3c6693-5e95-4fc0-b53c-9e03b821b595','assistant','[{"type":"tool_call","data":{"id":"call_myb0579l47","name":"bash","input":"{\"command\":\"touch approved\",\"description\":\"Create the marker file\"}","provider_executed":false,"finished":true}},{"type":"finish","data":{"reason":"tool_use","time":1798687584}}]','mock-1',1798687580,1798687584,1798687584,'mock',0);
INSERT INTO messages VALUES('f3a8d181-576c-4a29-ae72-1dce96a04d3e','4f3c6693-5e95-4fc0-b53c-9e03b821b595','tool','[{"type":"tool_result","data":{"tool_call_id":"call_myb0579l47","name":"bash","content":"no output","data":"","mime_type":"","metadata":"{\"start_time\":1798687584164,\"end_time\":1798687584264,\"output\":\"\",\"description\":\"Create the marker file\",\"working_directory\":\"/home/user/project\"}","is_error":false}},{"type":"finish","data":{"reason":"stop","time":0}}]','',1798687584,1798687584,NULL,NULL,0);
INSERT INTO messages VALUES('caa7598d-0b78-44f5-bb18-370b9ae25773','4f3c6693-5e95-4fc0-b53c-9e03b821b595','assistant','[{"type":"text","data":{"text":"PONG, the tool call is over."}},{"type":"finish","data":{"reason":"end_turn","time":1798687584}}]','mock-1',1798687584,1798687584,1798687584,'mock',0);
INSERT INTO messages VALUES('95758aea-b5c4-47f3-a251-cbe60fb84e3a','4f3c6693-5e95-4fc0-b53c-9e03b821b595','user','[{"type":"text","data":{"text":"go [edit]"}},{"type":"finish","data":{"reason":"stop","time":0}}]','',1798687586,1798687586,NULL,NULL,0);
INSERT INTO messages VALUES('ca0c557f-e536-4828-9019-34125b0e2c28','4f3c6693-5e95-4fc0-b53c-9e03b821b595','assistant','[{"type":"tool_call","data":{"id":"call_myb05c4j52","name":"write","input":"{\"file_path\":\"/home/user/project/edited.txt\",\"content\":\"written by the mock\\n\"}","provider_executed":false,"finished":true}},{"type":"finish","data":{"reason":"tool_use","time":1798687586}}]','mock-1',1798687586,1798687586,1798687586,'mock',0);
INSERT INTO messages VALUES('55a57bff-b344-438e-b9ab-a5d70ab00f10','4f3c6693-5e95-4fc0-b53c-9e03b821b595','tool','[{"type":"tool_result","data":{"tool_call_id":"call_myb05c4j52","name":"write","content":"File /home/user/project/edited.txt has been modified since it was last read.\nLast modification: 2026-12-31T03:21:18Z\nLast read: 0001-01-01T00:00:00Z\n\nPlease read the file again before modifying it.","data":"","mime_type":"","metadata":"","is_error":true}},{"type":"finish","data":{"reason":"stop","time":0}}]','',1798687586,1798687586,NULL,NULL,0);
INSERT INTO messages VALUES('cb87f574-9287-49b4-b167-5e61df6ceb34','4f3c6693-5e95-4fc0-b53c-9e03b821b595','assistant','[{"type":"text","data":{"text":"PONG, the tool call is over."}},{"type":"finish","data":{"reason":"end_turn","time":1798687586}}]','mock-1',1798687586,1798687586,1798687586,'mock',0);
INSERT INTO messages VALUES('b6a05498-45cd-4054-a25f-79dc0afca6e5','4f3c6693-5e95-4fc0-b53c-9e03b821b595','user','[{"type":"text","data":{"text":"think [hang]"}},{"type":"finish","data":{"reason":"stop","time":0}}]','',1798687602,1798687602,NULL,NULL,0);
INSERT INTO messages VALUES('f010c303-1dce-498c-9c84-c59a359326b5','4f3c6693-5e95-4fc0-b53c-9e03b821b595','assistant','[{"type":"finish","data":{"reason":"canceled","time":1798687604,"message":"User canceled request"}}]','mock-1',1798687602,1798687604,1798687604,'mock',0);
INSERT INTO messages VALUES('2588db11-6bd0-4834-adcb-340561a5a9c0','4f3c6693-5e95-4fc0-b53c-9e03b821b595','user','[{"type":"text","data":{"text":"fail [err400]"}},{"type":"finish","data":{"reason":"stop","time":0}}]','',1798687607,1798687607,NULL,NULL,0);
INSERT INTO messages VALUES('02e10b6a-b580-4523-9d3f-2b4ae3d64180','4f3c6693-5e95-4fc0-b53c-9e03b821b595','assistant','[{"type":"finish","data":{"reason":"error","time":1798687607,"message":"Bad Request","details":"mock error 400"}}]','mock-1',1798687607,1798687607,1798687607,'mock',0);
INSERT INTO messages VALUES('2f320143-0b44-41c7-82dc-9c9da55fd1f9','4f3c6693-5e95-4fc0-b53c-9e03b821b595','user','[{"type":"text","data":{"text":"first line\n\n  third line"}},{"type":"finish","data":{"reason":"stop","time":0}}]','',1798687616,1798687616,NULL,NULL,0);
INSERT INTO messages VALUES('bbaa1c4e-a534-4165-b9ea-229fc11a6a34','4f3c6693-5e95-4fc0-b53c-9e03b821b595','assistant','[{"type":"text","data":{"text":"PONG"}},{"type":"finish","data":{"reason":"end_turn","time":1798687616}}]','mock-1',1798687616,1798687616,1798687616,'mock',0);
