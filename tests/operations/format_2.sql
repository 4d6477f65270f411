-- Written by kept_database.py. Its runs are simulated.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
CREATE TABLE banks (
	sha256 TEXT NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_banks PRIMARY KEY (sha256)
);
CREATE TABLE consent_forms (
	sha256 TEXT NOT NULL, 
	version TEXT NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT pk_consent_forms PRIMARY KEY (sha256)
);
INSERT INTO "consent_forms" VALUES('319cf26938838c17c7e5f15f602dde6bc10bfc52608fb79971d378e0a71f694d','1','You will hear pairs of short melodies and rate how similar they sound. No musical training is needed.

We store your ratings, your answers to a few questions, their timing, and the kind of browser and audio output that you use. We do not store your IP address. The data may be published in a form that does not name you.

Taking part is voluntary. You can withdraw at any time, during the study or later, and your data is then erased.

[Researcher, institution, contact details and ethics approval go here.]');
CREATE TABLE erased_runs (
	sha256 TEXT NOT NULL, 
	CONSTRAINT pk_erased_runs PRIMARY KEY (sha256)
);
CREATE TABLE erasures (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT
);
CREATE TABLE "runs" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	participant TEXT NOT NULL, 
	token_sha256 TEXT NOT NULL, 
	version_id INTEGER NOT NULL, 
	source TEXT NOT NULL, 
	via TEXT NOT NULL, 
	recruiter_id TEXT, 
	recruiter_study TEXT, 
	recruiter_session TEXT, 
	personal_code TEXT NOT NULL, 
	consent_sha256 TEXT NOT NULL, 
	consented_at DOUBLE NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	seed INTEGER NOT NULL, 
	answers JSON, 
	browser TEXT, 
	sample_rate INTEGER, 
	output_latency_ms DOUBLE, 
	headphone_scores JSON NOT NULL, 
	headphones_passed BOOLEAN, 
	training JSON NOT NULL, 
	trained INTEGER NOT NULL, 
	trial_count INTEGER, 
	rated INTEGER NOT NULL, 
	ending TEXT, 
	ended_at DOUBLE, 
	excluded_by_rules BOOLEAN NOT NULL, 
	excluded BOOLEAN, 
	exclusion_note TEXT, 
	wording_sha256 TEXT, 
	"group" TEXT, 
	headphone_answers JSON, 
	started_at DOUBLE, 
	assignment JSON DEFAULT '{}' NOT NULL, 
	too_fast BOOLEAN DEFAULT 0 NOT NULL, 
	screened_out_by TEXT, 
	CONSTRAINT fk_runs_version_id FOREIGN KEY(version_id) REFERENCES versions (id), 
	CONSTRAINT uq_runs_token_sha256 UNIQUE (token_sha256), 
	CONSTRAINT uq_runs_participant UNIQUE (participant), 
	CONSTRAINT fk_runs_consent_sha256 FOREIGN KEY(consent_sha256) REFERENCES consent_forms (sha256), 
	CONSTRAINT fk_runs_wording_sha256 FOREIGN KEY(wording_sha256) REFERENCES wordings (sha256)
);
INSERT INTO "runs" VALUES(1,'PH4Q9J','352302489bc2fcf025cf00cda8308033f97ac87712ce90b4d7cd72c58e4c3af9',1,'participant','link',NULL,NULL,NULL,'CZD48D8V','319cf26938838c17c7e5f15f602dde6bc10bfc52608fb79971d378e0a71f694d',1.79908664908927369121e+09,1.79908664912701892857e+09,1499410849,'{"age": 23.0}',NULL,NULL,NULL,'{}',NULL,'[]',0,4,4,'completed',1.79908664912701892857e+09,0,NULL,NULL,'9b4319eeaac229269dcbc4139892488bd82fbd1f500f02febd1c688230d4ec90',NULL,NULL,1.79900024910964107514e+09,'{"transposition_set": 2, "block_order": 1, "subset": 1}',0,NULL);
INSERT INTO "runs" VALUES(2,'PR4QHB','3ba3f5f43b92602683c19aee62a20342b084dd5971ddd33808d81a328879a547',1,'participant','prolific','04567',NULL,NULL,'CN92BRJH','319cf26938838c17c7e5f15f602dde6bc10bfc52608fb79971d378e0a71f694d',1.79908664913766098026e+09,1.79908664914980649944e+09,1676559124,'{"age": null}',NULL,NULL,NULL,'{}',NULL,'[]',0,4,2,NULL,NULL,0,NULL,NULL,'9b4319eeaac229269dcbc4139892488bd82fbd1f500f02febd1c688230d4ec90',NULL,NULL,1.79900024914538955687e+09,'{"transposition_set": 4, "block_order": 1, "subset": 1}',0,NULL);
CREATE TABLE secrets (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_secrets PRIMARY KEY (name)
);
INSERT INTO "secrets" VALUES('pilot_token','not secret');
INSERT INTO "secrets" VALUES('session_key','not secret');
CREATE TABLE sign_in_failures (
	id INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	CONSTRAINT pk_sign_in_failures PRIMARY KEY (id)
);
CREATE TABLE sign_ins (
	token_sha256 TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_sign_ins PRIMARY KEY (token_sha256)
);
CREATE TABLE "sounds" (
	id INTEGER NOT NULL, 
	version_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	sha256 TEXT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	passing JSON, 
	score TEXT, 
	melodies JSON, 
	CONSTRAINT pk_sounds PRIMARY KEY (id), 
	CONSTRAINT uq_sounds_version_id UNIQUE (version_id, name), 
	CONSTRAINT fk_sounds_version_id FOREIGN KEY(version_id) REFERENCES versions (id) ON DELETE CASCADE
);
INSERT INTO "sounds" VALUES(1,1,'volume','0463be3f30a5a5f9d0a9004fba8bf212edb08aab16a1323f6c65a85893bce858',2.0,NULL,'{"notes":[[60,0.0,0.5],[64,0.5,0.5],[67,1.0,0.5],[72,1.5,0.5],[67,2.0,0.5],[64,2.5,0.5],[60,3.0,1.0]],"clicks":[[0.0,true],[0.5,false],[1.0,true],[1.5,false],[2.0,true],[2.5,false],[3.0,true],[3.5,false]],"metre":[4,4],"length":4.0,"tempo":120.0,"bank":null,"spans":[[0.0,2.0]]}','[[0.0, 2.0]]');
INSERT INTO "sounds" VALUES(2,1,'major1_note2_up1_t0','cf9de9f1f63f21e6bb60e8b22e45206f4cdf7309d62b476e28e11464bb300468',0.9,NULL,'{"notes":[[67,0.0,0.5],[64,0.5,0.5],[62,1.0,0.5],[60,1.5,0.5],[67,4.0,0.5],[65,4.5,0.5],[62,5.0,0.5],[60,5.5,0.5]],"clicks":[[0.0,true],[0.5,false],[1.0,true],[1.5,false],[2.0,true],[2.5,false],[3.0,true],[3.5,false],[4.0,true],[4.5,false],[5.0,true],[5.5,false]],"metre":[2,4],"length":6.0,"tempo":400.0,"bank":null,"spans":[[0.0,0.3],[0.6,0.8999999999999999]]}','[[0.0, 0.3], [0.6, 0.8999999999999999]]');
INSERT INTO "sounds" VALUES(3,1,'major1_note2_up1_t+4','1b4a31b84c9beaec989ea95ad4cf90a0facd5727ce92a8f8bd5e875b48233ecb',0.9,NULL,'{"notes":[[67,0.0,0.5],[64,0.5,0.5],[62,1.0,0.5],[60,1.5,0.5],[71,4.0,0.5],[69,4.5,0.5],[66,5.0,0.5],[64,5.5,0.5]],"clicks":[[0.0,true],[0.5,false],[1.0,true],[1.5,false],[2.0,true],[2.5,false],[3.0,true],[3.5,false],[4.0,true],[4.5,false],[5.0,true],[5.5,false]],"metre":[2,4],"length":6.0,"tempo":400.0,"bank":null,"spans":[[0.0,0.3],[0.6,0.8999999999999999]]}','[[0.0, 0.3], [0.6, 0.8999999999999999]]');
INSERT INTO "sounds" VALUES(4,1,'major1_note2_up1_t-3','0f65da0c5d389a7ea89f716e7be9ef01f4f0dac3ed224afeed281bd8064dfb0e',0.9,NULL,'{"notes":[[67,0.0,0.5],[64,0.5,0.5],[62,1.0,0.5],[60,1.5,0.5],[64,4.0,0.5],[62,4.5,0.5],[59,5.0,0.5],[57,5.5,0.5]],"clicks":[[0.0,true],[0.5,false],[1.0,true],[1.5,false],[2.0,true],[2.5,false],[3.0,true],[3.5,false],[4.0,true],[4.5,false],[5.0,true],[5.5,false]],"metre":[2,4],"length":6.0,"tempo":400.0,"bank":null,"spans":[[0.0,0.3],[0.6,0.8999999999999999]]}','[[0.0, 0.3], [0.6, 0.8999999999999999]]');
INSERT INTO "sounds" VALUES(5,1,'minor1_note2_up1_t0','8c5707347d013a439bf4a38b4f4ecbb48bee1e4aca48d03d5d16b9a1a04a096a',0.9,NULL,'{"notes":[[67,0.0,0.5],[65,0.5,0.5],[63,1.0,0.5],[60,1.5,0.5],[67,4.0,0.5],[67,4.5,0.5],[63,5.0,0.5],[60,5.5,0.5]],"clicks":[[0.0,true],[0.5,false],[1.0,true],[1.5,false],[2.0,true],[2.5,false],[3.0,true],[3.5,false],[4.0,true],[4.5,false],[5.0,true],[5.5,false]],"metre":[2,4],"length":6.0,"tempo":400.0,"bank":null,"spans":[[0.0,0.3],[0.6,0.8999999999999999]]}','[[0.0, 0.3], [0.6, 0.8999999999999999]]');
INSERT INTO "sounds" VALUES(6,1,'minor1_note2_up1_t+4','e7ad6a2814412e40504e75b8a749e75f4bb6abddcb83969fff83c993c0147031',0.9,NULL,'{"notes":[[67,0.0,0.5],[65,0.5,0.5],[63,1.0,0.5],[60,1.5,0.5],[71,4.0,0.5],[71,4.5,0.5],[67,5.0,0.5],[64,5.5,0.5]],"clicks":[[0.0,true],[0.5,false],[1.0,true],[1.5,false],[2.0,true],[2.5,false],[3.0,true],[3.5,false],[4.0,true],[4.5,false],[5.0,true],[5.5,false]],"metre":[2,4],"length":6.0,"tempo":400.0,"bank":null,"spans":[[0.0,0.3],[0.6,0.8999999999999999]]}','[[0.0, 0.3], [0.6, 0.8999999999999999]]');
INSERT INTO "sounds" VALUES(7,1,'minor1_note2_up1_t-3','0236c12225ace9da55d2f3eb1383b7f34c6571fb2b79afce7c1720c887745b94',0.9,NULL,'{"notes":[[67,0.0,0.5],[65,0.5,0.5],[63,1.0,0.5],[60,1.5,0.5],[64,4.0,0.5],[64,4.5,0.5],[60,5.0,0.5],[57,5.5,0.5]],"clicks":[[0.0,true],[0.5,false],[1.0,true],[1.5,false],[2.0,true],[2.5,false],[3.0,true],[3.5,false],[4.0,true],[4.5,false],[5.0,true],[5.5,false]],"metre":[2,4],"length":6.0,"tempo":400.0,"bank":null,"spans":[[0.0,0.3],[0.6,0.8999999999999999]]}','[[0.0, 0.3], [0.6, 0.8999999999999999]]');
CREATE TABLE studies (
	name TEXT NOT NULL, 
	status TEXT NOT NULL, 
	built_in BOOLEAN NOT NULL, current INTEGER DEFAULT '1' NOT NULL, file_sha256 TEXT, uploaded_at DOUBLE, 
	CONSTRAINT pk_studies PRIMARY KEY (name)
);
INSERT INTO "studies" VALUES('tiny','open',0,1,NULL,1.79908664905298852926e+09);
CREATE TABLE superseded_tokens (
	token_sha256 TEXT NOT NULL, 
	run_id INTEGER NOT NULL, 
	CONSTRAINT pk_superseded_tokens PRIMARY KEY (token_sha256), 
	CONSTRAINT fk_superseded_tokens_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE trials (
	run_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	block INTEGER NOT NULL, 
	type TEXT NOT NULL, 
	sound_id INTEGER NOT NULL, 
	response INTEGER, 
	response_ms INTEGER, 
	replays INTEGER, 
	interruptions INTEGER, 
	focus_losses INTEGER, 
	rated_at DOUBLE, earliest_seconds DOUBLE DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_trials PRIMARY KEY (run_id, number), 
	CONSTRAINT fk_trials_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_trials_sound_id FOREIGN KEY(sound_id) REFERENCES sounds (id)
)
 WITHOUT ROWID

;
INSERT INTO "trials" VALUES(1,1,1,'main',6,2,900,0,0,0,1.79908664912148785587e+09,0.54);
INSERT INTO "trials" VALUES(1,2,1,'main',4,3,900,0,0,0,1.79908664912474942207e+09,1.44);
INSERT INTO "trials" VALUES(1,3,1,'main',5,4,900,0,0,0,1.79908664912596845623e+09,2.34000000000000030198e+00);
INSERT INTO "trials" VALUES(1,4,1,'main',2,5,900,0,0,0,1.79908664912701892857e+09,3.24);
INSERT INTO "trials" VALUES(2,1,1,'main',7,5,900,0,0,0,1.7990866491485960483e+09,0.54);
INSERT INTO "trials" VALUES(2,2,1,'main',2,4,900,0,0,0,1.79908664914980649944e+09,1.44);
INSERT INTO "trials" VALUES(2,3,1,'main',4,NULL,NULL,NULL,NULL,NULL,NULL,2.34000000000000030198e+00);
INSERT INTO "trials" VALUES(2,4,1,'main',5,NULL,NULL,NULL,NULL,NULL,NULL,3.24);
CREATE TABLE "versions" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	design_hash TEXT NOT NULL, 
	definition TEXT NOT NULL, 
	software TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	"plan" TEXT DEFAULT ('') NOT NULL, 
	CONSTRAINT fk_versions_name FOREIGN KEY(name) REFERENCES studies (name), 
	CONSTRAINT uq_versions_name UNIQUE (name, number)
);
INSERT INTO "versions" VALUES(1,'tiny',1,'c0100873a0cca1f9130cafd802ef895e986ffff5c63d0cf8009f7f032536fdb3','{"title":null,"language":"en","translation":true,"text":{},"consent":{"text":null,"version":"1"},"background":["age"],"questions":[],"questionnaires":[],"headphones":{"tests":[],"screen_out":false},"recruitment":{"target":null,"groups":{},"screen_out":[],"completion_code":"THANKS","prolific_code":null,"prolific_no_consent_code":null,"prolific_screened_out_code":null,"sona_url":null},"exclusion":{"on":[],"allowed_failed_checks":0,"fast_share":0.5},"same_share":0.5,"scale":{"lowest":1,"highest":5,"labels":{}},"format":1,"name":"tiny","task":"rating","standards":[{"notes":"2/4 G4 E4 D4 C4","key":"C major","key_estimated":null,"title":null,"source":null,"labels":{},"positions":null},{"notes":"2/4 G4 F4 Eb4 C4","key":"C minor","key_estimated":null,"title":null,"source":null,"labels":{},"positions":null}],"variations":[],"positions":[2],"steps":[1],"changes":[1],"variants":null,"transpositions":[0,4,-3],"sets":[],"all_transpositions":false,"pairs":[],"melodies":[],"tempo":400.0,"metre":null,"clicks":null,"rest_bars":1,"gap":null,"order":"fixed","bank":null,"training":0,"practice":0,"practice_pairs":[],"blocks":1,"subsets":1,"standard_sets":1,"identical_checks":0,"unrelated_checks":0,"repeats":0,"pause":0.1,"replays":0,"feedback":true,"between":{},"within":{},"moderators":[]}','0.2.0',1.79908664907481169697e+09,'{"stimuli":[{"name":"major1_note2_up1_t0","role":"main","melodies":[{"label":"standard","notes":"2/4 G4 E4 D4 C4","key_name":"C major","pitches":[67,64,62,60],"marked":[]},{"label":"comparison","notes":"2/4 G4 F4 D4 C4","key_name":"C major","pitches":[67,65,62,60],"marked":[1]}],"seconds":0.9,"settings":{},"row":{"stimulus":"major1_note2_up1_t0","key":"C major","mode":"major","melody":1,"variant":"note2_up1","standard":"2/4 G4 E4 D4 C4","comparison":"2/4 G4 F4 D4 C4","transposition":0,"pitch_distance":1,"pitch_direction":1,"tonal_stability":-1,"rhythmic_salience":0,"contour_change":0,"changes":1,"primacy":0.5,"recency":0.3333333333333333},"correct":null,"expects":null,"group":"major1","shift":0,"heard_by":{},"block":0,"drawn":false,"checks":{},"training":[]},{"name":"major1_note2_up1_t+4","role":"main","melodies":[{"label":"standard","notes":"2/4 G4 E4 D4 C4","key_name":"C major","pitches":[67,64,62,60],"marked":[]},{"label":"comparison","notes":"2/4 B4 A4 F#4 E4","key_name":"E major","pitches":[71,69,66,64],"marked":[1]}],"seconds":0.9,"settings":{},"row":{"stimulus":"major1_note2_up1_t+4","key":"C major","mode":"major","melody":1,"variant":"note2_up1","standard":"2/4 G4 E4 D4 C4","comparison":"2/4 B4 A4 F#4 E4","transposition":4,"pitch_distance":1,"pitch_direction":1,"tonal_stability":-1,"rhythmic_salience":0,"contour_change":0,"changes":1,"primacy":0.5,"recency":0.3333333333333333},"correct":null,"expects":null,"group":"major1","shift":4,"heard_by":{"transposition_set":[1,3]},"block":0,"drawn":false,"checks":{},"training":[]},{"name":"major1_note2_up1_t-3","role":"main","melodies":[{"label":"standard","notes":"2/4 G4 E4 D4 C4","key_name":"C major","pitches":[67,64,62,60],"marked":[]},{"label":"comparison","notes":"2/4 E4 D4 B3 A3","key_name":"A major","pitches":[64,62,59,57],"marked":[1]}],"seconds":0.9,"settings":{},"row":{"stimulus":"major1_note2_up1_t-3","key":"C major","mode":"major","melody":1,"variant":"note2_up1","standard":"2/4 G4 E4 D4 C4","comparison":"2/4 E4 D4 B3 A3","transposition":-3,"pitch_distance":1,"pitch_direction":1,"tonal_stability":-1,"rhythmic_salience":0,"contour_change":0,"changes":1,"primacy":0.5,"recency":0.3333333333333333},"correct":null,"expects":null,"group":"major1","shift":-3,"heard_by":{"transposition_set":[2,4]},"block":0,"drawn":false,"checks":{},"training":[]},{"name":"minor1_note2_up1_t0","role":"main","melodies":[{"label":"standard","notes":"2/4 G4 F4 Eb4 C4","key_name":"C minor","pitches":[67,65,63,60],"marked":[]},{"label":"comparison","notes":"2/4 G4 G4 Eb4 C4","key_name":"C minor","pitches":[67,67,63,60],"marked":[1]}],"seconds":0.9,"settings":{},"row":{"stimulus":"minor1_note2_up1_t0","key":"C minor","mode":"minor","melody":1,"variant":"note2_up1","standard":"2/4 G4 F4 Eb4 C4","comparison":"2/4 G4 G4 Eb4 C4","transposition":0,"pitch_distance":1,"pitch_direction":1,"tonal_stability":1,"rhythmic_salience":0,"contour_change":1,"changes":1,"primacy":0.5,"recency":0.3333333333333333},"correct":null,"expects":null,"group":"minor1","shift":0,"heard_by":{},"block":0,"drawn":false,"checks":{},"training":[]},{"name":"minor1_note2_up1_t+4","role":"main","melodies":[{"label":"standard","notes":"2/4 G4 F4 Eb4 C4","key_name":"C minor","pitches":[67,65,63,60],"marked":[]},{"label":"comparison","notes":"2/4 B4 B4 G4 E4","key_name":"E minor","pitches":[71,71,67,64],"marked":[1]}],"seconds":0.9,"settings":{},"row":{"stimulus":"minor1_note2_up1_t+4","key":"C minor","mode":"minor","melody":1,"variant":"note2_up1","standard":"2/4 G4 F4 Eb4 C4","comparison":"2/4 B4 B4 G4 E4","transposition":4,"pitch_distance":1,"pitch_direction":1,"tonal_stability":1,"rhythmic_salience":0,"contour_change":1,"changes":1,"primacy":0.5,"recency":0.3333333333333333},"correct":null,"expects":null,"group":"minor1","shift":4,"heard_by":{"transposition_set":[2,3]},"block":0,"drawn":false,"checks":{},"training":[]},{"name":"minor1_note2_up1_t-3","role":"main","melodies":[{"label":"standard","notes":"2/4 G4 F4 Eb4 C4","key_name":"C minor","pitches":[67,65,63,60],"marked":[]},{"label":"comparison","notes":"2/4 E4 E4 C4 A3","key_name":"A minor","pitches":[64,64,60,57],"marked":[1]}],"seconds":0.9,"settings":{},"row":{"stimulus":"minor1_note2_up1_t-3","key":"C minor","mode":"minor","melody":1,"variant":"note2_up1","standard":"2/4 G4 F4 Eb4 C4","comparison":"2/4 E4 E4 C4 A3","transposition":-3,"pitch_distance":1,"pitch_direction":1,"tonal_stability":1,"rhythmic_salience":0,"contour_change":1,"changes":1,"primacy":0.5,"recency":0.3333333333333333},"correct":null,"expects":null,"group":"minor1","shift":-3,"heard_by":{"transposition_set":[1,4]},"block":0,"drawn":false,"checks":{},"training":[]}],"training":[],"factors":{"transposition_set":[1,2,3,4],"block_order":[1],"subset":[1]},"primary_factors":["transposition_set"],"block_orders":[[0]],"factor_columns":[["transposition_set","The participant''s set of transpositions, from 1.","integer"],["block_order","The participant''s order of blocks, from 1.","integer"],["subset","The participant''s share of the trials, from 1.","integer"]],"stimulus_columns":[["stimulus","The stimulus''s name within the study.","text"],["key","The standard''s key.","text"],["mode","major or minor, by the key''s third.","text"],["melody","The standard''s number among those of its mode, from 1.","integer"],["variant","The notes changed, with direction and size: note4_down1.","text"],["standard","The standard, in note names. C4 is middle C.","text"],["comparison","The comparison, in note names, as heard.","text"],["transposition","Semitones by which the comparison is transposed.","integer"],["pitch_distance","Size of the change, in scale steps. With several changed notes, their mean.","number"],["pitch_direction","1 if the note was raised, -1 if it was lowered. With several changed notes, their mean.","number"],["tonal_stability","Stability of the new note minus that of the old: tonic 2, third and fifth 1, other notes 0. With several changed notes, their mean.","number"],["rhythmic_salience","1 if the changed note is on a strong position, else 0. With several changed notes, their mean.","number"],["contour_change","1 if the direction into or out of the changed note differs, else 0. With several changed notes, their mean.","number"],["changes","Number of changed notes.","number"],["primacy","1 over the position of the first changed note: 1 for note 1, 0.5 for note 2.","number"],["recency","1 over the position of the last changed note, counted from the end.","number"]],"labels":{}}');
CREATE TABLE wordings (
	sha256 TEXT NOT NULL, 
	texts JSON NOT NULL, 
	CONSTRAINT pk_wordings PRIMARY KEY (sha256)
);
INSERT INTO "wordings" VALUES('9b4319eeaac229269dcbc4139892488bd82fbd1f500f02febd1c688230d4ec90','{"title": "How similar are two melodies?", "duration": "About {minutes} min", "loading": "Loading\u2026", "loading_slow": "If nothing happens, reload this page, or try a more recent browser.", "needs_javascript": "This study needs JavaScript and a recent browser. Please try another browser.", "continue": "Continue", "start": "Start", "pilot_banner": "Pilot run: these ratings are kept apart from the study\u2019s data.", "consent_heading": "Before you start", "consent_template_notice": "Template text. The experimenter has not yet put in the study\u2019s own consent form.", "consent": "You will hear pairs of short melodies and rate how similar they sound. No musical training is needed.\n\nWe store your ratings, your answers to a few questions, their timing, and the kind of browser and audio output that you use. We do not store your IP address. The data may be published in a form that does not name you.\n\nTaking part is voluntary. You can withdraw at any time, during the study or later, and your data is then erased.\n\n[Researcher, institution, contact details and ethics approval go here.]", "agree": "I agree to take part", "decline": "I do not agree", "declined_heading": "That is fine", "declined": "Nothing about you has been stored. You can close this page.", "id_heading": "Your participant ID", "id_label": "The link did not bring your {recruiter} ID. Please enter it here.", "id_invalid": "Enter the ID exactly as you were given it, with no spaces.", "known_id_heading": "You have already started", "known_id": "This ID has been used in another browser. Go on there, or open your private link. If you have lost it, the experimenter can send you a new one.", "full_heading": "This study is full", "full": "Thank you for your interest. All of its places are taken at the moment.", "paused_heading": "This study is paused", "paused": "Thank you for your interest. Please try again later.", "closed_heading": "This study has closed", "closed": "Thank you for your interest. We are not taking new participants.", "pilots_only_heading": "This study has not opened yet", "pilots_only": "Its consent form is not ready, so it cannot take participants. Please tell the experimenter.", "not_eligible_heading": "Thank you for your answers", "not_eligible": "This study is looking for people with a different background, so it ends here.", "group_full_heading": "Thank you for your interest", "group_full": "All places for people with your background are taken at the moment, so the study ends here.", "return_submission": "Please return your submission on Prolific, so that your place is freed.", "reissued_heading": "You have a new private link", "reissued": "The experimenter has replaced your private link, so the old one no longer works. Open the new link to go on or to withdraw. If you do not have it, please ask the experimenter.", "bad_link_heading": "This link does not work", "bad_link": "It may be incomplete or replaced, or its data may have been erased. Please ask the experimenter.", "replaced_heading": "You started again elsewhere", "replaced": "This ID was used to start the study in another browser. Please go on there.", "questions_heading": "About you", "question_age": "How old are you, in years?", "question_gender": "What is your gender?", "gender_female": "Female", "gender_male": "Male", "gender_other": "Non-binary or another gender", "question_music_training": "How many years of music training have you had?", "prefer_not_to_say": "Prefer not to say", "answer_missing": "Please answer this question.", "answer_range": "Enter a number from {min} to {max}.", "answer_ambiguous": "Write the number with no separator between thousands, and with at most two decimals.", "instructions_heading": "What you will do", "instructions": "In each trial you hear a short melody, a pause, and then a second melody. The second one may be higher or lower as a whole.\n\nWhen the sound has ended, rate how similar the two melodies are, from {lowest} (least similar) to {highest} (most similar). {replays} There are no right or wrong answers.\n\nPlease sit somewhere quiet, and wear headphones if you can.", "plays_once": "Each pair plays once.", "plays_again": "You can ask to hear a trial again.", "volume_heading": "Set your volume", "volume": "If you have headphones, put them on now. Turn your volume down, play the sample, and then raise it to a comfortable level. Please leave it there for the whole study.", "volume_play": "Play the sample", "volume_done": "The volume is comfortable", "volume_first": "Play the sample first.", "headphones_heading": "Headphone check", "headphones_again": "Let us try that once more. Check that your headphones are on both ears.", "antiphase": "Please put on headphones. You will hear three tones, several times. Each time, choose the tone that was the quietest.", "antiphase_prompt": "Which tone was the quietest?", "huggins": "Please put on headphones. You will hear three bursts of noise, several times. One of them hides a faint tone. Each time, choose that one.", "huggins_prompt": "Which noise hid a tone?", "example": "First play the example, as often as you like. Its answer is number {answer}. After that, each sound plays once.", "example_play": "Play the example", "example_first": "Play the example first.", "screened_out_heading": "Thank you for trying", "screened_out": "This study needs headphones, and the check could not confirm them. The study ends here.", "training_heading": "Get to know the melodies", "training": "First you will hear the melodies on their own. Just listen: there is nothing to rate yet.", "practice_heading": "Practice", "practice": "Try rating first. These answers do not count.", "right_heading": "Correct", "right": "The answer is: {answer}.", "wrong_heading": "Not quite", "wrong": "The right answer was: {answer}.", "block_heading": "Ready to rate", "block": "Listen to both melodies, then rate how similar they are.", "break_heading": "Take a short break", "break": "You have finished part {done} of {blocks}. Go on when you are ready.", "listen": "Listen", "rating_prompt": "How similar were the two melodies?", "least_similar": "Least similar", "most_similar": "Most similar", "same": "Same", "different": "Different", "melody_label": "Melody {number}", "standard_label": "Original", "replay": "Play again", "keys_hint": "Choose a button, or press its number key.", "progress": "Progress", "position": "{number} of {total}", "time_left": "About {minutes} min left", "returning_heading": "Welcome back", "returning": "This browser has been used for the study before. You can go on where you left off.", "someone_else": "I am someone else", "interrupted_heading": "The sound was interrupted", "interrupted": "Nothing is lost. When you are ready, it will play again from its start.", "sound_late_heading": "Waiting for the next sound", "sound_late": "The connection is slow or lost. Please keep this page open: it keeps trying.", "sound_ready_heading": "The sound is ready", "sound_ready": "Go on when you are ready to listen.", "other_tab_heading": "The study is open in another tab", "other_tab": "It can play in one tab only.", "continue_here": "Continue here", "connecting": "The server cannot be reached. Trying again\u2026", "ratings_waiting": "Your ratings are safe in this browser, and will be sent as soon as the server can take them. If you close this page, please open it again later.", "ratings_unstored": "Your latest ratings have not reached the server, and this browser cannot store them. Please keep this page open, or they will be lost.", "saving_heading": "Saving your ratings", "saving": "Please keep this page open for a moment.", "ratings_missing_heading": "Some trials must be repeated", "ratings_missing": "The server no longer has some of your answers, so those trials will be played again. We are sorry.", "failed_heading": "Something went wrong", "failed": "Your ratings so far are safe. Please try again.", "end_heading": "Thank you", "end": "All your ratings are saved.", "too_fast_heading": "Your ratings need checking", "too_fast": "They arrived faster than the sounds could have played, so no completion code can be shown. Please ask the experimenter.", "debrief_heading": "About this study", "debrief": "We study what makes two melodies sound alike: for example, how far a changed note moves, and whether the shape of the tune changes. Your ratings help to build a measure of similarity that agrees with listeners.", "completion_code": "Your completion code", "return_to_recruiter": "Return to {recruiter}", "lab_end": "Please tell the experimenter that you have finished.", "lab_next": "Experimenter: start the next participant", "your_data": "Private link and withdrawal", "private_link": "Your private link", "private_link_help": "Keep this link to yourself. It lets you go on in another browser, or withdraw later.", "qr_code": "To keep the link, scan this code with your phone.", "copy": "Copy", "copied": "Copied", "withdraw_help": "Withdrawing ends your part in the study and erases all your ratings and answers. It cannot be undone.", "withdraw": "Withdraw and erase my data", "back": "Back to the study", "withdrawing_heading": "Erasing your data", "withdrawing": "Please keep this page open until it is done.", "withdrawn_heading": "Your data has been erased", "withdrawn": "You have withdrawn from the study. You can close this page.", "not_erased_heading": "Your data could not be erased", "not_erased": "Your link is no longer valid, so your data may still be stored. Please ask the experimenter to erase it.", "choices.1": "Least similar", "choices.5": "Most similar", "questions.age": "How old are you, in years?"}');
CREATE INDEX ix_sounds_sha256 ON sounds (sha256);
CREATE INDEX ix_runs_version_id ON runs (version_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('versions',1);
INSERT INTO "sqlite_sequence" VALUES('runs',2);
COMMIT;
