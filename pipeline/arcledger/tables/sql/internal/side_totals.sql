-- One row is a side, with the mean over its games of their means over its passes.
WITH listed AS (
    SELECT
        side,
        count(*) AS games,
        strays_among(list(game) FILTER (is_stray), count_if(NOT is_stray)) AS strays,
        coalesce(min(part.passes) FILTER (NOT is_stray), 0) AS passes,
        max(part.passes) FILTER (NOT is_stray) AS most_passes,
        list(part ORDER BY game) FILTER (NOT is_stray) AS parts,
        list(played_part ORDER BY game) FILTER (NOT is_stray) AS played_parts,
        sum(latest ORDER BY game) / count(*) AS latest_score,
        sum(best ORDER BY game) / count(*) AS best_of_n_score,
        sum(levels ORDER BY game) AS mean_levels
    FROM ref('side_games')
    GROUP BY side
),

totals AS (
    SELECT
        * EXCLUDE (parts, played_parts, strays),
        total_score(parts, strays) AS score,
        coalesce(total_ceiling(parts, strays), 100) AS score_ceiling,
        total_score(played_parts, strays) AS played_score,
        margin_of(parts) AS margin
    FROM listed
)

SELECT *, lower_end(score, margin) AS low, upper_end(score, score_ceiling, margin) AS high FROM totals
