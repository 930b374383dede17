# Folders with metadata.json files and game sources. The published catalogue is always included.
environments: [data/demo/environment_files]

# Each source is a folder, a file, an archive or a URL. Paths start from this file's folder.
recordings:
  careful: {path: data/demo/recordings/careful, agent: null, human: false, exclude: [], mapping: null, match: null}
  hasty: {path: data/demo/recordings/hasty, agent: null, human: false, exclude: [], mapping: null, match: null}
  faulty: {path: data/demo/recordings/faulty, agent: null, human: false, exclude: [], mapping: null, match: null}
  # nightly: {path: ../agent/recordings, agent: v12, exclude: ["scratch/**"]}
  # people: {path: human_testing.zip, human: true}

api:
  enabled: false # The key comes from ARC_API_KEY, else an anonymous one is fetched.
  url: "https://three.arcprize.org"
  scorecards: [] # Card ids or URLs.
  replays: [] # Guids or URLs.
  timeout: 60 # Seconds of silence before a request fails.
  retry_delays: [1, 4, 16] # Seconds before each retry.

validate:
  strict: false # Fail instead of setting bad files aside.
  resets: auto # auto or level-only
  replay: false # Prove each recording with the engine. This runs the games' Python.
  replay_timeout: 10 # Seconds that a game may take for one action.

score:
  rules: "2026-04" # 2026-04, 2026-03 or 2026-01
  baselines: latest # latest, local or a release
  budget: null # Fail a level that took more than this many times its baseline.

compute:
  workers: auto
  dask: null # A Dask scheduler's address.
  prefect: auto # auto, or always to use Prefect for small local pulls too.

report:
  viewers: null # The most runs that get a replay viewer. Null is as many as fit.
  megabytes: 75 # The size that the report stays within.

splits: {} # Named sets of games, such as {held_out: [ft09, vc33]}.

groups: {} # Evaluations that are one agent, such as {longer-prompt: [v12-x, v12-xb]}.

control: null # The agent that the report sets the others against.

extend:
  tables: null # A folder of your own tables, each a NAME.sql.
  checks: null # A folder of your own checks. Each row that one returns is a finding.
