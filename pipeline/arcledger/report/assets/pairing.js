// Choosing the two runs that show how two agents differ, on a level or on a whole game.
"use strict";

const MOST_CANDIDATES = 30;
const scoreOn = (run, level) => Number((level ? levelIn(run, level) : run).score ?? 0);

// The runs that `name` may stand for, the most fitting first, each with how little it fits.
function candidatesFor(name, level) {
  const own = game.runs.filter((run) => run.id === name || (!run.is_human && [run.agent, run.owner].includes(name)));
  const counted = own.some((run) => run.is_best) ? own.filter((run) => run.is_best) : own;
  const mean = counted.reduce((total, run) => total + scoreOn(run, level), 0) / counted.length;
  const flaws = (run) => 16 * !isWatchable(run) + 2 * !run.has_frames + (level > 0 && !levelIn(run, level).actions);
  const rated = counted.map((run) => ({ run, misfit: flaws(run) + Math.abs(scoreOn(run, level) - mean) / 1000 }));
  return { mean, rated: rated.sort((one, other) => one.misfit - other.misfit).slice(0, MOST_CANDIDATES) };
}

// First they must be there to watch, then differ as their agents do, then have frames, and then be typical.
function chooseRuns(names, level) {
  const [a, b] = names.map((name) => candidatesFor(name, level));
  const misfit = ([one, other]) => {
    const sign = Math.sign(scoreOn(other.run, level) - scoreOn(one.run, level));
    return one.misfit + other.misfit + 8 * (sign !== Math.sign(b.mean - a.mean));
  };
  const pairs = a.rated.flatMap((one) => b.rated.map((other) => [one, other]));
  const [best] = pairs.sort((one, other) => misfit(one) - misfit(other));
  return (best ?? [a.rated[0], b.rated[0]]).map((each) => each?.run);
}
