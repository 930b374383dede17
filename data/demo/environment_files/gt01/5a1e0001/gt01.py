"""Gates, the demo game: walk to the green goal, click a gate to open it, and keep off the lava.

ACTION1 to ACTION4 move up, down, left and right. ACTION6 clicks. ACTION7 takes a move back.
"""

from arcengine import ActionInput, ARCBaseGame, Camera, GameAction, Level, Sprite

SIZE = 8
CELL = 64 // SIZE
MOVES = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
COLOURS = {"#": 3, ".": 5, "P": 9, "G": 14, "D": 11, "~": 8}
FLASH = (0, 10)

LAYOUTS = (
    "########/#P...###/####.###/##~...G#/########/########/########/########",
    "########/#P..#..#/#.~.D..#/#.~.#.G#/#...#..#/########/########/########",
    "########/#P.D...#/#~####.#/#....#.#/#.##.D.#/#.G#.#~#/####...#/########",
    "########/#P~....#/#.~.##.#/#.D.#G.#/#.#.####/#.#...~#/#...#..#/########",
)


class Gt01(ARCBaseGame):
    def __init__(self) -> None:
        levels = [Level([Sprite([[0]], name="board")], (SIZE, SIZE), {"layout": layout}) for layout in LAYOUTS]
        super().__init__("gt01", levels, Camera(width=SIZE, height=SIZE), available_actions=[1, 2, 3, 4, 6, 7])

    def on_set_level(self, level: Level) -> None:
        rows = level.get_data("layout").split("/")
        self.tiles = {(x, y): tile for y, row in enumerate(rows) for x, tile in enumerate(row)}
        self.trail = [next(place for place, tile in self.tiles.items() if tile == "P")]
        self.tiles[self.trail[0]] = "."
        self.flashes: list[int] = []
        self.draw(COLOURS["P"])

    def draw(self, player_colour: int) -> None:
        pixels = [[COLOURS[self.tiles[x, y]] for x in range(SIZE)] for y in range(SIZE)]
        x, y = self.trail[-1]
        pixels[y][x] = player_colour
        self.current_level.remove_all_sprites()
        self.current_level.add_sprite(Sprite(pixels, name="board"))

    def step(self) -> None:
        if self.flashes:
            self.draw(self.flashes.pop())
            if not self.flashes:
                self.next_level()
                self.complete_action()
            return
        self.act(self.action)
        self.draw(COLOURS["P"])
        tile = self.tiles[self.trail[-1]]
        if tile == "G":
            self.flashes = list(FLASH)
            return
        if tile == "~":
            self.lose()
        self.complete_action()

    def act(self, action: ActionInput) -> None:
        if action.id.value in MOVES:
            (x, y), (right, down) = self.trail[-1], MOVES[action.id.value]
            if self.tiles[x + right, y + down] not in "#D":
                self.trail.append((x + right, y + down))
        elif action.id == GameAction.ACTION6:
            place = action.data.get("x", 0) // CELL, action.data.get("y", 0) // CELL
            if self.tiles.get(place) == "D":
                self.tiles[place] = "."
        elif action.id == GameAction.ACTION7 and len(self.trail) > 1:
            self.trail.pop()
