"""Naming the recordings that the engine writes."""

from arcledger.replay.judgements import Judgement
from arcledger.replay.outputs import OutputNames


def test_each_scorecard_gets_a_folder_of_its_own_below_the_output(tmp_path):
    ids = ["my run", "my_run", "My_Run", "../../up", "/root", "duck/p1"]
    names = OutputNames(tmp_path, ids, [])
    judgement = Judgement("verified", "", fits_game_id="ab/cd-v1", guid="../guid")
    files = [names.take(scorecard_id, judgement).resolve() for scorecard_id in ids]
    assert len({str(file.parent).casefold() for file in files}) == len(ids)
    assert all(file.is_relative_to(tmp_path.resolve()) for file in files)
    assert files[-1].relative_to(tmp_path.resolve()).as_posix() == "duck/p1/ab_cd-v1-___guid.jsonl"
    assert names.take("duck/p1", judgement).resolve() != files[-1]
