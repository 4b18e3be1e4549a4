-- How many runs of each hour called exactly these tools. Totals by tool would count a run once for each of them.
CREATE TABLE tool_set_totals (
    hour INTEGER NOT NULL,
    -- In order, one on each line.
    tools TEXT NOT NULL,
    runs INTEGER NOT NULL,
    PRIMARY KEY (hour, tools)
) WITHOUT ROWID;

INSERT INTO tool_set_totals
SELECT hour, tools, count(*) FROM (
    SELECT min(started_at) / 3600000 AS hour, group_concat(tool, char(10) ORDER BY tool) AS tools
    FROM (SELECT run_id, tool, min(started_at) AS started_at FROM calls GROUP BY run_id, tool)
    GROUP BY run_id
) GROUP BY hour, tools;
