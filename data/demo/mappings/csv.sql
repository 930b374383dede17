SELECT cell['game'] AS game, cell['step'] AS step, cell['action'] AS action, cell['x'] AS x, cell['y'] AS y,
    cell['levels'] AS levels_completed
FROM csv_rows
