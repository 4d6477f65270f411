-- Written by melodylab 0.1.0, with what later releases read differently. Its runs are simulated.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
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
CREATE TABLE erasures (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT
);
CREATE TABLE runs (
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
	transposition_set INTEGER, 
	block_order INTEGER, 
	subset INTEGER, 
	training JSON NOT NULL, 
	trained INTEGER NOT NULL, 
	trial_count INTEGER, 
	rated INTEGER NOT NULL, 
	ending TEXT, 
	ended_at DOUBLE, 
	excluded_by_rules BOOLEAN NOT NULL, 
	excluded BOOLEAN, 
	exclusion_note TEXT, 
	CONSTRAINT fk_runs_consent_sha256 FOREIGN KEY(consent_sha256) REFERENCES consent_forms (sha256), 
	CONSTRAINT fk_runs_version_id FOREIGN KEY(version_id) REFERENCES versions (id), 
	CONSTRAINT uq_runs_participant UNIQUE (participant), 
	CONSTRAINT uq_runs_token_sha256 UNIQUE (token_sha256)
);
INSERT INTO "runs" VALUES(1,'P2GX9M','8a83665f3798727f14f92ad0e6c99fdab08ee731d6cd644c131223fd2f4fed2a',1,'participant','sona','4711',NULL,NULL,'CF6B4CBQ','319cf26938838c17c7e5f15f602dde6bc10bfc52608fb79971d378e0a71f694d',1.79908148931016111373e+09,1.79908148937728643414e+09,3657796,NULL,NULL,NULL,NULL,'{}',NULL,1,1,1,'["training_major1", "training_major2"]',0,5,1,NULL,NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(2,'PCNRKG','1890280a3f283f4feb495ea46ef7817dd7ced0f132a8db60b5d01247ff985159',2,'participant','link',NULL,NULL,NULL,'CQNM9T8W','319cf26938838c17c7e5f15f602dde6bc10bfc52608fb79971d378e0a71f694d',1.79908148941240882872e+09,1.79908148946436762805e+09,1972398664,NULL,NULL,NULL,NULL,'{}',NULL,1,1,1,'["training_major1", "training_major2"]',0,5,5,'completed',1.79908148946436762805e+09,0,1,'n/a');
INSERT INTO "runs" VALUES(3,'P3K8NN','0d6ba19b62531ccb0deb8804313eca283c69560f66f1b7b8a2c1592ae8c35c6b',3,'participant','link',NULL,NULL,NULL,'CXFPX4HF','319cf26938838c17c7e5f15f602dde6bc10bfc52608fb79971d378e0a71f694d',1.79908148964433836939e+09,1.79908148964433836939e+09,9273559,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,'[]',0,NULL,0,NULL,NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(4,'PS3WDN','deb0e38ced1e41de6f92e70e80c418d2d356afaaa99e26f5939dbc7d3ef4772a',3,'participant','link',NULL,NULL,NULL,'CBH69MND','319cf26938838c17c7e5f15f602dde6bc10bfc52608fb79971d378e0a71f694d',1.79908148965341496468e+09,1.79908148967036271093e+09,644509156,NULL,NULL,NULL,NULL,'{"huggins": [2, 4]}',0,NULL,NULL,NULL,'[]',0,NULL,0,'screened_out',1.79908148967087316511e+09,0,NULL,NULL);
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
CREATE TABLE sounds (
	id INTEGER NOT NULL, 
	version_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	sha256 TEXT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	columns JSON, 
	passing JSON, 
	CONSTRAINT pk_sounds PRIMARY KEY (id), 
	CONSTRAINT fk_sounds_version_id FOREIGN KEY(version_id) REFERENCES versions (id) ON DELETE CASCADE, 
	CONSTRAINT uq_sounds_version_id UNIQUE (version_id, name)
);
INSERT INTO "sounds" VALUES(1,1,'volume','754902672ebb2fd0fc5f320b42a34a757a0e6d465a413e3f40ae4b772fe99187',2.0,NULL,NULL);
INSERT INTO "sounds" VALUES(2,1,'training_major1','653e09f4da28c81a534ad1db556dbc40f34c2a644b4bcc1aa7d7d25d3330dbe5',0.9,NULL,NULL);
INSERT INTO "sounds" VALUES(3,1,'training_major2','b8b24664c6a421c32374adafa4d26d72c7da2ff97de8995f13d6d226d3e2c920',0.6,NULL,NULL);
INSERT INTO "sounds" VALUES(4,1,'pair1','35a1594b91a6f6f13c25edb435618c36ed40396f4d38898142cb0a040950401d',2.25,'{"stimulus": "pair1", "key": "C major", "mode": "major", "melody": 1, "variant": "pair1", "standard": "3/4 G4:1 C5:2 E5:1 D5:2", "comparison": "3/4 G4:1 C5:2 F5:1 D5:2", "transposition": 0, "pitch_distance": 1, "pitch_direction": 1, "tonal_stability": -1, "rhythmic_salience": 1, "contour_change": 0, "changes": 1, "primacy": 0.3333333333333333, "recency": 0.5}',NULL);
INSERT INTO "sounds" VALUES(5,1,'pair2','37ff0402fa9b699290910fee840bfc1cb7330830d49896c2b7b62842be464440',1.8,'{"stimulus": "pair2", "key": "G major", "mode": "major", "melody": 2, "variant": "pair2", "standard": "E4 G4 B4 D5 F5", "comparison": "F#4:1/3 A4:1/3 C#5:1/3 r G5", "transposition": 2, "pitch_distance": null, "pitch_direction": null, "tonal_stability": null, "rhythmic_salience": null, "contour_change": null, "changes": null, "primacy": null, "recency": null}',NULL);
INSERT INTO "sounds" VALUES(6,1,'major1_identical','6f549e2726e44755fa07c931ddaedbd5a2bc78df1bb71ebe792bd4f50d7d06eb',2.25,'{"stimulus": "major1_identical", "key": "C major", "mode": "major", "melody": 1, "variant": "identical", "standard": "3/4 G4:1 C5:2 E5:1 D5:2", "comparison": "3/4 G4:1 C5:2 E5:1 D5:2", "transposition": 0, "pitch_distance": null, "pitch_direction": null, "tonal_stability": null, "rhythmic_salience": null, "contour_change": null, "changes": 0, "primacy": null, "recency": null}','[4, 5]');
INSERT INTO "sounds" VALUES(7,1,'major2_identical','655811bedaa84548ffaa8109ed67eb4cd97f1adbc99958d7d9cfeee94b69fcec',1.8,'{"stimulus": "major2_identical", "key": "G major", "mode": "major", "melody": 2, "variant": "identical", "standard": "E4 G4 B4 D5 F5", "comparison": "E4 G4 B4 D5 F5", "transposition": 0, "pitch_distance": null, "pitch_direction": null, "tonal_stability": null, "rhythmic_salience": null, "contour_change": null, "changes": 0, "primacy": null, "recency": null}','[4, 5]');
INSERT INTO "sounds" VALUES(8,1,'major1_unrelated_t0','0a3af5eec275aeb7df1f15f49aaec853bd1092da12ff280384fce020d7bf43bb',2.25,'{"stimulus": "major1_unrelated_t0", "key": "C major", "mode": "major", "melody": 1, "variant": "unrelated", "standard": "3/4 G4:1 C5:2 E5:1 D5:2", "comparison": "3/4 F5:1 A4:2 E4:1 A4:2", "transposition": 0, "pitch_distance": 4.5, "pitch_direction": -0.5, "tonal_stability": -0.75, "rhythmic_salience": 0.5, "contour_change": 1, "changes": 4, "primacy": 1, "recency": 1}','[1, 2, 3]');
INSERT INTO "sounds" VALUES(9,1,'major2_unrelated_t+2','5788f6e79dfc2cb7d262f1e3917cb2d5d4bfd073298e0bfa089d84741be41d78',1.8,'{"stimulus": "major2_unrelated_t+2", "key": "G major", "mode": "major", "melody": 2, "variant": "unrelated", "standard": "E4 G4 B4 D5 F5", "comparison": "F#5 D5 G#4 B4 G#4", "transposition": 2, "pitch_distance": null, "pitch_direction": null, "tonal_stability": null, "rhythmic_salience": null, "contour_change": null, "changes": 5, "primacy": 1, "recency": 1}','[1, 2, 3]');
INSERT INTO "sounds" VALUES(10,2,'volume','754902672ebb2fd0fc5f320b42a34a757a0e6d465a413e3f40ae4b772fe99187',2.0,NULL,NULL);
INSERT INTO "sounds" VALUES(11,2,'training_major1','aafc81e14f1c513db41ecce35336d89fe031ead604645e66dd25ebd92615222a',1.08108108108108114109e+00,NULL,NULL);
INSERT INTO "sounds" VALUES(12,2,'training_major2','0c1ffaa1d1840f1cf7586b38815bf8d3a41d988045471be004d60478ecfd63e8',7.20720720720720686713e-01,NULL,NULL);
INSERT INTO "sounds" VALUES(13,2,'pair1','493612c036f78b97397c585e7b150944a27a658fe91bcd8c3b04271e255aa837',2.70270270270270263068e+00,'{"stimulus": "pair1", "key": "C major", "mode": "major", "melody": 1, "variant": "pair1", "standard": "3/4 G4:1 C5:2 E5:1 D5:2", "comparison": "3/4 G4:1 C5:2 F5:1 D5:2", "transposition": 0, "pitch_distance": 1, "pitch_direction": 1, "tonal_stability": -1, "rhythmic_salience": 1, "contour_change": 0, "changes": 1, "primacy": 0.3333333333333333, "recency": 0.5}',NULL);
INSERT INTO "sounds" VALUES(14,2,'pair2','3e33018b89d3e6388e211172a3c1ac2fd1dfb6197caf6ed421577287520e5ce4',2.16216216216216228218e+00,'{"stimulus": "pair2", "key": "G major", "mode": "major", "melody": 2, "variant": "pair2", "standard": "E4 G4 B4 D5 F5", "comparison": "F#4:1/3 A4:1/3 C#5:1/3 r G5", "transposition": 2, "pitch_distance": null, "pitch_direction": null, "tonal_stability": null, "rhythmic_salience": null, "contour_change": null, "changes": null, "primacy": null, "recency": null}',NULL);
INSERT INTO "sounds" VALUES(15,2,'major1_identical','7c1456288d7b3752d02196c7282ee35a7a0969112436883b62a3e567d31e2b67',2.70270270270270263068e+00,'{"stimulus": "major1_identical", "key": "C major", "mode": "major", "melody": 1, "variant": "identical", "standard": "3/4 G4:1 C5:2 E5:1 D5:2", "comparison": "3/4 G4:1 C5:2 E5:1 D5:2", "transposition": 0, "pitch_distance": null, "pitch_direction": null, "tonal_stability": null, "rhythmic_salience": null, "contour_change": null, "changes": 0, "primacy": null, "recency": null}','[4, 5]');
INSERT INTO "sounds" VALUES(16,2,'major2_identical','ade5def0ff02f480b48614fdf767fa89532b7e2d2c3b6ae1742de4b5bea454a1',2.16216216216216228218e+00,'{"stimulus": "major2_identical", "key": "G major", "mode": "major", "melody": 2, "variant": "identical", "standard": "E4 G4 B4 D5 F5", "comparison": "E4 G4 B4 D5 F5", "transposition": 0, "pitch_distance": null, "pitch_direction": null, "tonal_stability": null, "rhythmic_salience": null, "contour_change": null, "changes": 0, "primacy": null, "recency": null}','[4, 5]');
INSERT INTO "sounds" VALUES(17,2,'major1_unrelated_t0','dcfbd2cbc11e869b8b4e78584abd585036553f1333af3c3d890b6b7e616baa45',2.70270270270270263068e+00,'{"stimulus": "major1_unrelated_t0", "key": "C major", "mode": "major", "melody": 1, "variant": "unrelated", "standard": "3/4 G4:1 C5:2 E5:1 D5:2", "comparison": "3/4 F5:1 A4:2 E4:1 A4:2", "transposition": 0, "pitch_distance": 4.5, "pitch_direction": -0.5, "tonal_stability": -0.75, "rhythmic_salience": 0.5, "contour_change": 1, "changes": 4, "primacy": 1, "recency": 1}','[1, 2, 3]');
INSERT INTO "sounds" VALUES(18,2,'major2_unrelated_t+2','15f8ab34ae24c13e52cffd221a66ad253947c49525ca59c6a3bd775d66767d6e',2.16216216216216228218e+00,'{"stimulus": "major2_unrelated_t+2", "key": "G major", "mode": "major", "melody": 2, "variant": "unrelated", "standard": "E4 G4 B4 D5 F5", "comparison": "F#5 D5 G#4 B4 G#4", "transposition": 2, "pitch_distance": null, "pitch_direction": null, "tonal_stability": null, "rhythmic_salience": null, "contour_change": null, "changes": 5, "primacy": 1, "recency": 1}','[1, 2, 3]');
INSERT INTO "sounds" VALUES(19,3,'volume','0463be3f30a5a5f9d0a9004fba8bf212edb08aab16a1323f6c65a85893bce858',2.0,NULL,NULL);
INSERT INTO "sounds" VALUES(20,3,'major1_note2_up1_t0','cf9de9f1f63f21e6bb60e8b22e45206f4cdf7309d62b476e28e11464bb300468',0.9,'{"stimulus": "major1_note2_up1_t0", "key": "C major", "mode": "major", "melody": 1, "variant": "note2_up1", "standard": "2/4 G4 E4 D4 C4", "comparison": "2/4 G4 F4 D4 C4", "transposition": 0, "pitch_distance": 1, "pitch_direction": 1, "tonal_stability": -1, "rhythmic_salience": 0, "contour_change": 0, "changes": 1, "primacy": 0.5, "recency": 0.3333333333333333}',NULL);
INSERT INTO "sounds" VALUES(21,3,'minor1_note2_up1_t0','8c5707347d013a439bf4a38b4f4ecbb48bee1e4aca48d03d5d16b9a1a04a096a',0.9,'{"stimulus": "minor1_note2_up1_t0", "key": "C minor", "mode": "minor", "melody": 1, "variant": "note2_up1", "standard": "2/4 G4 F4 Eb4 C4", "comparison": "2/4 G4 G4 Eb4 C4", "transposition": 0, "pitch_distance": 1, "pitch_direction": 1, "tonal_stability": 1, "rhythmic_salience": 0, "contour_change": 1, "changes": 1, "primacy": 0.5, "recency": 0.3333333333333333}',NULL);
INSERT INTO "sounds" VALUES(22,3,'headphones/huggins/0','66efa5129c9d34b13d2df91270ed102807a1973ffbc7c0b2b6fdcb9e853d0d88',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(23,3,'headphones/huggins/1','fb965f9d90c01a5855ee7f78fc5a391dfb6e9afa2fc173bc80f4466f52028090',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(24,3,'headphones/huggins/2','de2dc8ab18bbbc4b8791bc170f1bfec3316e5af9c994abec2c744f7162e8010e',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(25,3,'headphones/huggins/3','933d0b8233c0b9699eed17d30cb106119a3621c4b006642706c958660aa2f38b',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(26,3,'headphones/huggins/4','c69fa0b885f335722cac815d49d0587f020ce0474adc4483194c9b93c3f4d650',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(27,3,'headphones/huggins/5','3c1ae6649ef68771c19afa992f96cbf9b8735b6bf919727a19729f1c8c928689',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(28,3,'headphones/huggins/6','06f9acfed043f6e91553b5acc45aae4bb075779f28c8538b317a185047e8fd07',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(29,3,'headphones/huggins/7','0de2aede8675b56b90e5af5aa2d93d8d83d0e56139837228630dfaeabf32adbf',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(30,3,'headphones/huggins/8','43b132827c6adfe030c1e56c9dc8ccfa75a167dbe7cbae3d0deb53f9d91a2433',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(31,3,'headphones/huggins/9','ff0c7c540e36f0a6dd15d9a39ad106f8a83592817d9f8135030b913c0831b516',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(32,3,'headphones/huggins/10','46bce4d14d7613cd52c7397e6264b4b3c402f80f5d0a51b57f1232de9973c2ab',4.0,NULL,NULL);
INSERT INTO "sounds" VALUES(33,3,'headphones/huggins/11','94bfe4ca0bec32f1edd4771189edfcb1d48025313f4d91390a12b025ffb1b24c',4.0,NULL,NULL);
CREATE TABLE studies (
	name TEXT NOT NULL, 
	door TEXT NOT NULL, 
	built_in BOOLEAN NOT NULL, 
	CONSTRAINT pk_studies PRIMARY KEY (name)
);
INSERT INTO "studies" VALUES('pairs','paused',0);
INSERT INTO "studies" VALUES('screened','open',0);
CREATE TABLE trials (
	run_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	block INTEGER NOT NULL, 
	type TEXT NOT NULL, 
	sound_id INTEGER NOT NULL, 
	rating INTEGER, 
	response_ms INTEGER, 
	replays INTEGER, 
	interruptions INTEGER, 
	focus_losses INTEGER, 
	rated_at DOUBLE, 
	CONSTRAINT pk_trials PRIMARY KEY (run_id, number), 
	CONSTRAINT fk_trials_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_trials_sound_id FOREIGN KEY(sound_id) REFERENCES sounds (id)
)
 WITHOUT ROWID

;
INSERT INTO "trials" VALUES(1,1,0,'practice',4,2,900,0,0,0,1.79908148937728643414e+09);
INSERT INTO "trials" VALUES(1,2,1,'main',4,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "trials" VALUES(1,3,1,'main',5,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "trials" VALUES(1,4,1,'check',6,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "trials" VALUES(1,5,1,'check',9,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "trials" VALUES(2,1,0,'practice',14,2,900,0,0,0,1.7990814894473612308e+09);
INSERT INTO "trials" VALUES(2,2,1,'main',14,3,900,0,0,0,1.79908148945202302931e+09);
INSERT INTO "trials" VALUES(2,3,1,'main',13,4,900,0,0,0,1.79908148945561861993e+09);
INSERT INTO "trials" VALUES(2,4,1,'check',18,5,900,0,0,0,1.79908148945982718463e+09);
INSERT INTO "trials" VALUES(2,5,1,'check',15,1,900,0,0,0,1.79908148946436762805e+09);
CREATE TABLE versions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	design_hash TEXT NOT NULL, 
	definition TEXT NOT NULL, 
	bank_sha256 TEXT, 
	software TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT fk_versions_bank_sha256 FOREIGN KEY(bank_sha256) REFERENCES banks (sha256), 
	CONSTRAINT fk_versions_name FOREIGN KEY(name) REFERENCES studies (name), 
	CONSTRAINT uq_versions_name UNIQUE (name, number)
);
INSERT INTO "versions" VALUES(1,'pairs',1,'e44071627096bf5570549c47772f753921bf0f9fad3ace2a39417410154aaf0b','{"title":null,"language":"de","text":{},"consent":{"text":null,"version":"1"},"background":[],"questions":[],"headphones":{"tests":[],"screen_out":false},"recruitment":{"target":null,"completion_code":null,"prolific_code":null,"prolific_no_consent_code":null,"prolific_screened_out_code":null,"sona_url":"https://uni.example/services/SonaAPI.svc/WebstudyCredit?experiment_id=1&credit_token=abc&survey_code=XXXX"},"exclusion":{"on":[],"allowed_failed_checks":0,"fast_share":0.5},"format":1,"name":"pairs","standards":[],"positions":[2],"steps":[1],"changes":[1],"variants":null,"transpositions":[0,4,-3],"sets":[],"all_transpositions":false,"pairs":[{"standard":"3/4 G4:1 | C5:2 E5:1 | D5:2","comparison":"3/4 G4:1 | C5:2 F5:1 | D5:2","key":null,"transposition":null},{"standard":"E4 G4 B4 D5 F5","comparison":"F#4:1/3 A4:1/3 C#5:1/3 r G5","key":null,"transposition":null}],"tempo":400.0,"metre":null,"clicks":"X.x","rest_bars":1,"bank":null,"training":1,"practice":1,"practice_pairs":[],"blocks":1,"subsets":1,"identical_checks":1,"unrelated_checks":1,"repeats":0,"pause":0.1,"scale":{"lowest":1,"highest":5,"labels":{}}}',NULL,'0.1.0',1.79908148929605507851e+09);
INSERT INTO "versions" VALUES(2,'pairs',2,'f5b149d12104d24d565358b9a1a00ec3e529de0fc1cb1fa208d27f132557f158','{"title":null,"language":"de","text":{},"consent":{"text":null,"version":"1"},"background":[],"questions":[],"headphones":{"tests":[],"screen_out":false},"recruitment":{"target":null,"completion_code":null,"prolific_code":null,"prolific_no_consent_code":null,"prolific_screened_out_code":null,"sona_url":"https://uni.example/services/SonaAPI.svc/WebstudyCredit?experiment_id=1&credit_token=abc&survey_code=XXXX"},"exclusion":{"on":[],"allowed_failed_checks":0,"fast_share":0.5},"format":1,"name":"pairs","standards":[],"positions":[2],"steps":[1],"changes":[1],"variants":null,"transpositions":[0,4,-3],"sets":[],"all_transpositions":false,"pairs":[{"standard":"3/4 G4:1 | C5:2 E5:1 | D5:2","comparison":"3/4 G4:1 | C5:2 F5:1 | D5:2","key":null,"transposition":null},{"standard":"E4 G4 B4 D5 F5","comparison":"F#4:1/3 A4:1/3 C#5:1/3 r G5","key":null,"transposition":null}],"tempo":333.0,"metre":null,"clicks":"X.x","rest_bars":1,"bank":null,"training":1,"practice":1,"practice_pairs":[],"blocks":1,"subsets":1,"identical_checks":1,"unrelated_checks":1,"repeats":0,"pause":0.1,"scale":{"lowest":1,"highest":5,"labels":{}}}',NULL,'0.1.0',1.79908148940436720848e+09);
INSERT INTO "versions" VALUES(3,'screened',1,'3ff7ec8a6ca7b669659ca19b3ce038c3529f9e81556e34feac21eaa92ccd28f5','{"title":null,"language":"en","text":{},"consent":{"text":null,"version":"1"},"background":[],"questions":[],"headphones":{"tests":["huggins"],"screen_out":true},"recruitment":{"target":null,"completion_code":null,"prolific_code":null,"prolific_no_consent_code":null,"prolific_screened_out_code":null,"sona_url":null},"exclusion":{"on":[],"allowed_failed_checks":0,"fast_share":0.5},"format":1,"name":"screened","standards":[{"notes":"2/4 G4 E4 D4 C4","key":"C major","positions":null},{"notes":"2/4 G4 F4 Eb4 C4","key":"C minor","positions":null}],"positions":[2],"steps":[1],"changes":[1],"variants":null,"transpositions":[0],"sets":[],"all_transpositions":false,"pairs":[],"tempo":400.0,"metre":null,"clicks":null,"rest_bars":1,"bank":null,"training":0,"practice":0,"practice_pairs":[],"blocks":"mode","subsets":2,"identical_checks":0,"unrelated_checks":0,"repeats":0,"pause":0.1,"scale":{"lowest":1,"highest":5,"labels":{}}}',NULL,'0.1.0',1.79908148963042902948e+09);
CREATE INDEX ix_runs_recruiter_id ON runs (recruiter_id);
CREATE INDEX ix_runs_version_id ON runs (version_id);
CREATE INDEX ix_sounds_sha256 ON sounds (sha256);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('versions',3);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
COMMIT;
