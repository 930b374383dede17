"""Texts that give a credential away, with `{0}` in its place, and texts that only sound like it."""

LEAKS = [
    "Got anonymous API key: {0}",
    "Scorecard 7 does not match API key {0}",
    "api_key    = {0}",
    "('X-API-Key', '{0}')",
    "ARC_API_KEY_2={0}",
    "export AWS_BEARER_TOKEN_BEDROCK='{0}'",
    "https://example.org/a.zip?X-Amz-Date=20260101&X-Amz-Signature={0}&x=1",
    "https://example.org/?key={0}",
    '["run.py", "--api-key", "{0}"]',
    '{{"name": "OPENAI_API_KEY", "value": "{0}"}}',
    '{{"api_keys": ["{0}"]}}',
    "authorization: bearer {0}.",
    "apiKey = `{0}`",
    "my password is {0}",
]

PUZZLE_THOUGHTS = [
    "The secret: 3x3-pattern",
    "Basic 64x64-grid",
    {"secret": "hidden door at 3,4"},
    {"password": "red-blue-green", "secrets": ["lava", "door"], "token": "blue_square_at_12_34"},
    "The key: a red token. The secret is a task-list of keys. Basic moves first.",
    "secret = ACTION1ACTION2ACTION3ACTION4",
    "The secret\nACTION1-ACTION2-ACTION3-ACTION4-ACTION1",
    "secret: r3c4-r5c6-r7c8-r1c2-r9c9",
    "password: HiddenDoorBehindWall2",
    "token: 0000111100001111222233334444",
    "The master key=yellow-cross-on-level-3, and the access token: 5x5-checkerboard-in-corner",
    "sorted(cells, key=lambda cell: cell[0])",
    "A mask-based-approach-for-finding-the-exit; the key is not-needed for lm-studio/qwen3",
]
