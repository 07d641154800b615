CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO "message" VALUES('msg_2ca20412a001qGuwObsP1wfEKG','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687441194,1798687453556,'{"role":"user","time":{"created":1798687441194},"agent":"code","model":{"providerID":"mock","modelID":"mock-1"},"summary":{"diffs":[{"file":"approved","patch":"diff --git a/approved b/approved\nnew file mode 100644\nindex 0000000..e69de29\n","additions":0,"deletions":0,"status":"added"}]}}');
INSERT INTO "message" VALUES('msg_2ca2044e7001F0d4ZqSy3232t7','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687442151,1798687450299,'{"parentID":"msg_2ca20412a001qGuwObsP1wfEKG","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/dev/project","root":"/home/dev/project"},"cost":0,"tokens":{"total":21254,"input":1001,"output":202,"reasoning":41,"cache":{"write":0,"read":20010}},"modelID":"mock-1","providerID":"mock","time":{"created":1798687442151,"completed":1798687450276},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ca2064e5001Y2KqnGJ4Hmivzi','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687450341,1798687453451,'{"parentID":"msg_2ca20412a001qGuwObsP1wfEKG","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/dev/project","root":"/home/dev/project"},"cost":0,"tokens":{"total":21268,"input":1002,"output":204,"reasoning":42,"cache":{"write":0,"read":20020}},"modelID":"mock-1","providerID":"mock","time":{"created":1798687450341,"completed":1798687453450},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2ca2075ad001MxboKObqx00tpk','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687454637,1798687457247,'{"role":"user","time":{"created":1798687454637},"agent":"code","model":{"providerID":"mock","modelID":"mock-1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ca2075d0001b75sUijxg6Ajim','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687454672,1798687457166,'{"parentID":"msg_2ca2075ad001MxboKObqx00tpk","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/dev/project","root":"/home/dev/project"},"cost":0,"tokens":{"total":21296,"input":1004,"output":208,"reasoning":44,"cache":{"write":0,"read":20040}},"modelID":"mock-1","providerID":"mock","time":{"created":1798687454672,"completed":1798687457163},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ca209637001TDXOigWr5h07VS','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687462967,1798687474901,'{"role":"user","time":{"created":1798687462967},"agent":"code","model":{"providerID":"mock","modelID":"mock-1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ca20984e001x8KKkIyeFwFTVy','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687463612,1798687468533,'{"parentID":"msg_2ca209637001TDXOigWr5h07VS","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/dev/project","root":"/home/dev/project"},"cost":0,"tokens":{"total":21310,"input":1005,"output":210,"reasoning":45,"cache":{"write":0,"read":20050}},"modelID":"mock-1","providerID":"mock","time":{"created":1798687463612,"completed":1798687468531},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ca20ac54001D7FL0h1GeRsN6K','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687468628,1798687474543,'{"parentID":"msg_2ca209637001TDXOigWr5h07VS","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/dev/project","root":"/home/dev/project"},"cost":0,"tokens":{"total":21324,"input":1006,"output":212,"reasoning":46,"cache":{"write":0,"read":20060}},"modelID":"mock-1","providerID":"mock","time":{"created":1798687468628,"completed":1798687474511},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2ca20c8e4001IktcamhYV1a3xU','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687475940,1798687484508,'{"role":"user","time":{"created":1798687475940},"agent":"code","model":{"providerID":"mock","modelID":"mock-1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ca20cc78001uLxLRgHzB8XVjH','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687476856,1798687484264,'{"parentID":"msg_2ca20c8e4001IktcamhYV1a3xU","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/dev/project","root":"/home/dev/project"},"cost":0,"tokens":{"total":21338,"input":1007,"output":214,"reasoning":47,"cache":{"write":0,"read":20070}},"modelID":"mock-1","providerID":"mock","time":{"created":1798687476856,"completed":1798687484262},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ca20e67d0012NvAHRsVxvu3nR','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687483517,1798687486564,'{"role":"user","time":{"created":1798687483517},"agent":"code","model":{"providerID":"mock","modelID":"mock-1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ca20ea6a001qe8jYZnQooQsJm','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687484522,1798687486443,'{"parentID":"msg_2ca20e67d0012NvAHRsVxvu3nR","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/dev/project","root":"/home/dev/project"},"cost":0,"tokens":{"total":21352,"input":1008,"output":216,"reasoning":48,"cache":{"write":0,"read":20080}},"modelID":"mock-1","providerID":"mock","time":{"created":1798687484522,"completed":1798687486440},"finish":"stop"}');
CREATE TABLE `part` (
          `id` text PRIMARY KEY,
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
        );
INSERT INTO "part" VALUES('prt_2ca204159001XVMwtO1itU54UV','msg_2ca20412a001qGuwObsP1wfEKG','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687441292,1798687441335,'{"type":"text","text":"Create the marker [shell]"}');
INSERT INTO "part" VALUES('prt_2ca205524001nBF3iNDO5Djgd0','msg_2ca2044e7001F0d4ZqSy3232t7','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687446308,1798687446320,'{"snapshot":"444a8fa98e219b9ee8585973bba9425676aba452","type":"step-start","time":{"start":1798687446308}}');
INSERT INTO "part" VALUES('prt_2ca205545001IKWz4FMXeblj6H','msg_2ca2044e7001F0d4ZqSy3232t7','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687446348,1798687449113,'{"type":"tool","tool":"bash","callID":"call_myb02bue2","state":{"status":"completed","input":{"command":"touch approved","description":"Create the marker file"},"output":"(no output)","metadata":{"output":"(no output)","exit":0,"description":"Create the marker file","truncated":false,"approval":{"source":"manual"}},"title":"Create the marker file","time":{"start":1798687446428,"end":1798687449107}}}');
INSERT INTO "part" VALUES('prt_2ca2062b7001sCZ2JMbkeuUPsp','msg_2ca2044e7001F0d4ZqSy3232t7','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687449783,1798687449785,'{"reason":"tool-calls","snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-finish","time":{"start":1798687446308,"end":1798687449780,"elapsed":3473},"metrics":{"generation":69.96832709473078,"source":"computed"},"tokens":{"total":21254,"input":1001,"output":202,"reasoning":41,"cache":{"write":0,"read":20010}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ca2064280018xIkAPlaaYKB4G','msg_2ca2044e7001F0d4ZqSy3232t7','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687450153,1798687450156,'{"type":"patch","hash":"444a8fa98e219b9ee8585973bba9425676aba452","files":["/home/dev/project/approved"]}');
INSERT INTO "part" VALUES('prt_2ca206e24001p1Ogi6BiKFhl3G','msg_2ca2064e5001Y2KqnGJ4Hmivzi','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687452708,1798687452712,'{"snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-start","time":{"start":1798687452708}}');
INSERT INTO "part" VALUES('prt_2ca206e3b001i7SiiOhkun8pIk','msg_2ca2064e5001Y2KqnGJ4Hmivzi','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687452731,1798687452762,'{"type":"text","text":"PONG, the tool call is over.","time":{"start":1798687452731,"end":1798687452758}}');
INSERT INTO "part" VALUES('prt_2ca2070a30014sFIWO8S1sG5r6','msg_2ca2064e5001Y2KqnGJ4Hmivzi','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687453347,1798687453349,'{"reason":"stop","snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-finish","time":{"start":1798687452708,"end":1798687453344,"elapsed":636},"metrics":{"generation":386.79245283018867,"source":"computed"},"tokens":{"total":21268,"input":1002,"output":204,"reasoning":42,"cache":{"write":0,"read":20020}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ca2075b0001EYecTBhTzHdGhq','msg_2ca2075ad001MxboKObqx00tpk','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687454644,1798687454645,'{"type":"text","text":"Create it again [sh touch again]"}');
INSERT INTO "part" VALUES('prt_2ca20780d001lg2EpJWnHrsmbU','msg_2ca2075d0001b75sUijxg6Ajim','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687455246,1798687455248,'{"snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-start","time":{"start":1798687455245}}');
INSERT INTO "part" VALUES('prt_2ca207812001Q8GnatJI1NuoJJ','msg_2ca2075d0001b75sUijxg6Ajim','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687455251,1798687455973,'{"type":"tool","tool":"bash","callID":"call_myb02iur6","state":{"status":"error","input":{"command":"touch again","description":"Run the command"},"error":"The user rejected permission to use this specific tool call.","time":{"start":1798687455259,"end":1798687455970}}}');
INSERT INTO "part" VALUES('prt_2ca207d6c0015zQvP5nEN6ppeU','msg_2ca2075d0001b75sUijxg6Ajim','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687456621,1798687456625,'{"reason":"tool-calls","snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-finish","time":{"start":1798687455245,"end":1798687456616,"elapsed":1370},"metrics":{"generation":183.94160583941607,"source":"computed"},"tokens":{"total":21296,"input":1004,"output":208,"reasoning":44,"cache":{"write":0,"read":20040}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ca209649001lqcrSLmhI9SEHZ','msg_2ca209637001TDXOigWr5h07VS','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687463007,1798687463026,'{"type":"text","text":"Pick a database [ask]"}');
INSERT INTO "part" VALUES('prt_2ca20a200001EYC5WeYQcoNnKm','msg_2ca20984e001x8KKkIyeFwFTVy','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687465984,1798687465986,'{"snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-start","time":{"start":1798687465984}}');
INSERT INTO "part" VALUES('prt_2ca20a20d001rcehh9bTDs7X0J','msg_2ca20984e001x8KKkIyeFwFTVy','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687465997,1798687466797,'{"type":"tool","tool":"question","callID":"call_myb02r1b8","state":{"status":"completed","input":{"questions":[{"header":"Database","question":"Which database should we use?","options":[{"label":"SQLite","description":"One file, no server"},{"label":"Postgres","description":"A separate server"}]}]},"output":"User has answered your questions: \"Which database should we use?\"=\"Postgres\". You can now continue with the user''s answers in mind.","metadata":{"answers":[["Postgres"]],"truncated":false},"title":"Asked 1 question","time":{"start":1798687466059,"end":1798687466784}}}');
INSERT INTO "part" VALUES('prt_2ca20a79f001oINUE4IS6Wflen','msg_2ca20984e001x8KKkIyeFwFTVy','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687467423,1798687467425,'{"reason":"tool-calls","snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-finish","time":{"start":1798687465984,"end":1798687467416,"elapsed":1432},"metrics":{"generation":178.07262569832403,"source":"computed"},"tokens":{"total":21310,"input":1005,"output":210,"reasoning":45,"cache":{"write":0,"read":20050}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ca20bae7001g4k8t0v4pQa6OW','msg_2ca20ac54001D7FL0h1GeRsN6K','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687472359,1798687472364,'{"snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-start","time":{"start":1798687472359}}');
INSERT INTO "part" VALUES('prt_2ca20bafd00170x4T7JfTjn0xU','msg_2ca20ac54001D7FL0h1GeRsN6K','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687472381,1798687472422,'{"type":"text","text":"PONG, the tool call is over.","time":{"start":1798687472381,"end":1798687472420}}');
INSERT INTO "part" VALUES('prt_2ca20bfa7001TMAkQm0pDq7Pk0','msg_2ca20ac54001D7FL0h1GeRsN6K','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687473581,1798687473584,'{"reason":"stop","snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-finish","time":{"start":1798687472359,"end":1798687473572,"elapsed":1213},"metrics":{"generation":212.69579554822752,"source":"computed"},"tokens":{"total":21324,"input":1006,"output":212,"reasoning":46,"cache":{"write":0,"read":20060}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ca20c9ce001uirE7JBpIGkK6O','msg_2ca20c8e4001IktcamhYV1a3xU','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687476233,1798687476235,'{"type":"text","text":"go [tool suggest] {\"suggest\":\"Review it?\",\"actions\":[{\"label\":\"Review\",\"prompt\":\"/review\"}]}"}');
INSERT INTO "part" VALUES('prt_2ca20d8e6001FIm5fssewHCDzn','msg_2ca20cc78001uLxLRgHzB8XVjH','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687480038,1798687480047,'{"snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-start","time":{"start":1798687480038}}');
INSERT INTO "part" VALUES('prt_2ca20d90a001BmaT1QJv8AMnAR','msg_2ca20cc78001uLxLRgHzB8XVjH','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687480074,1798687483604,'{"type":"tool","tool":"suggest","callID":"call_myb031un11","state":{"status":"completed","input":{"suggest":"Review it?","actions":[{"label":"Review","prompt":"/review"}]},"output":"User dismissed the suggestion.","metadata":{"dismissed":true,"truncated":false},"title":"Suggestion dismissed","time":{"start":1798687480126,"end":1798687483602}}}');
INSERT INTO "part" VALUES('prt_2ca20e68c001I5PymSovd4FuKR','msg_2ca20e67d0012NvAHRsVxvu3nR','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687483547,1798687483550,'{"type":"text","text":"next"}');
INSERT INTO "part" VALUES('prt_2ca20e87d00194Hunjpfk35lml','msg_2ca20cc78001uLxLRgHzB8XVjH','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687484030,1798687484031,'{"reason":"tool-calls","snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-finish","time":{"start":1798687480038,"end":1798687484022,"elapsed":3984},"metrics":{"generation":65.51204819277109,"source":"computed"},"tokens":{"total":21338,"input":1007,"output":214,"reasoning":47,"cache":{"write":0,"read":20070}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ca20ed7d001oU1e9fvybANBt5','msg_2ca20ea6a001qe8jYZnQooQsJm','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687485309,1798687485310,'{"snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-start","time":{"start":1798687485308}}');
INSERT INTO "part" VALUES('prt_2ca20ed83001szt4sBfkaO3Zrp','msg_2ca20ea6a001qe8jYZnQooQsJm','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687485315,1798687485328,'{"type":"text","text":"PONG","time":{"start":1798687485315,"end":1798687485324}}');
INSERT INTO "part" VALUES('prt_2ca20f018001pPse39p0vUZAkE','msg_2ca20ea6a001qe8jYZnQooQsJm','ses_d35dfbfdaffeOxCC3Zq1k5gZK2',1798687485976,1798687485982,'{"reason":"stop","snapshot":"23de8602b08929ad78e341c0648ab92668bf7091","type":"step-finish","time":{"start":1798687485308,"end":1798687485974,"elapsed":666},"metrics":{"generation":396.39639639639637,"source":"computed"},"tokens":{"total":21352,"input":1008,"output":216,"reasoning":48,"cache":{"write":0,"read":20080}},"cost":0}');
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session" VALUES('ses_d35dfbfdaffeOxCC3Zq1k5gZK2','global',NULL,NULL,'crisp-panda','/home/dev/project','','Mock session','7.7.7',NULL,0,0,1,NULL,NULL,0.0,7033,1466,313,140330,0,NULL,NULL,'code','{"id":"mock-1","providerID":"mock"}',1798687440933,1798687486541,NULL,NULL);
CREATE TABLE `todo` (
          `session_id` text NOT NULL,
          `content` text NOT NULL,
          `status` text NOT NULL,
          `priority` text NOT NULL,
          `position` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `todo_pk` PRIMARY KEY(`session_id`, `position`),
          CONSTRAINT `fk_todo_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
