"""Playing the demo game in competition mode, through the toolkit's own server on loopback."""

import threading

import httpx
from arc_agi.remote_wrapper import RemoteEnvironmentWrapper
from arc_agi.server import create_app
from arcengine import GameAction
from werkzeug.serving import make_server

from make_demo import NEW, open_arcade
from support import GAMES


def record_in_competition(folder, play, frames=True):
    """Returns the client's recording, the server's, and the run on the official card."""
    arcade = open_arcade(GAMES, folder / "server")
    app, _ = create_app(arcade, competition_mode=True, save_all_recordings=True)
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{server.server_address[1]}"
    try:
        with httpx.Client(base_url=url, headers={"X-API-Key": "key"}) as api:
            card_id = api.post("/api/scorecard/open", json={}).json()["card_id"]
            info = next(info for info in arcade.available_environments if info.game_id == NEW)
            game = RemoteEnvironmentWrapper(url, info, "key", arcade.logger, card_id, True, frames, folder / "client")
            for action, data in play:
                assert game.step(GameAction.from_id(action), data)
            card = api.post("/api/scorecard/close", json={"card_id": card_id}).json()
    finally:
        server.shutdown()
    client, served = (next((folder / side).rglob(f"{NEW}-*.jsonl")) for side in ("client", "server"))
    return client, served, next(each["runs"][0] for each in card["environments"] if each["id"] == NEW)
