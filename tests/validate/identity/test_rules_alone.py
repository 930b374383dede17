"""The rules of identity on files that exist only as what was found in them: no disk, no SQL and no ledger."""

import pytest

from arcledger.formats.about import About
from arcledger.formats.cards import CardRun
from arcledger.formats.inputs import Input
from arcledger.formats.writers.base import Traits
from arcledger.project.params import Source
from arcledger.runtime.problems import Problem
from arcledger.sameness.sessions import Session
from arcledger.validate.contents import Contents
from arcledger.validate.identity.files import name_files
from arcledger.validate.identity.pieces import find_recorded_plays
from arcledger.validate.identity.rules import identify
from arcledger.validate.identity.scorecards import ids_of
from arcledger_schemas.codes import FindingCode

A, B = "aa01-00000001", "bb02-00000002"
UUID = "00000000-0000-4000-8000-00000000000{}".format


def recording(path, guid, game_id=A, began=1):
    """Files with one guid have the same bytes."""
    session = Session(guid, 1, 5, began, began + 1, True, 0, 1, False)
    traits = Traits(has_outcomes=True, says_score=True, opens_with_reset=True)  # A writer that no name can mistake.
    return "recording", path, Contents(guid, 9, 6, [], [], traits, [session], 6, first_line=1, game_id=game_id)


def unreadable(path):
    return "recording", path, Contents(path, 0, 0, [Problem(FindingCode.INVALID_JSON, "it is damaged")])


def card(path, card_id, plays, **about):
    runs = [CardRun(game, guid, None, 1, 5, 0, [4, 1], card_id=card_id, about=About(**about)) for guid, game in plays]
    return "scorecard", path, Contents(path, 9, 1, [], runs)


def identity_of(*found):
    items = [Input(kind, "runs", path, "", 0) for kind, path, _ in found]
    files = name_files(items, [contents for *_, contents in found], {"runs": Source("runs")})
    return identify(files, find_recorded_plays(files, None), (), {A, B})


def plays_by_scorecard(*found):
    scorecards = list(identity_of(*found).agents)
    return {ids_of(scorecards)[each]: sorted(play.key for play in each.plays) for each in scorecards}


def agents_of(*found):
    return sorted((agent.name, agent.is_pick) for agent in identity_of(*found).agents.values())


def test_a_card_gathers_its_plays_from_any_folder():
    files = recording("x/1.jsonl", "one"), recording("y/2.jsonl", "two", B), recording("y/3.jsonl", "three")
    naming = card("card.json", "c", [("one", A), ("two", B)])
    assert plays_by_scorecard(*files, naming) == {"c": ["one", "two"], "y": ["three"]}


def test_a_card_takes_the_nearest_copy_and_the_other_stays_in_its_folder():
    copies = recording("best/1.jsonl", "one"), recording("x/1.jsonl", "one"), recording("x/2.jsonl", "two", B)
    identity = identity_of(*copies, card("x/card.json", "c", [("one", A), ("two", B)]))
    assert [(each.name, agent.is_pick, each.files[0].item.path) for each, agent in identity.agents.items()] == [
        ("c", False, "x/1.jsonl"),
        ("best", True, "best/1.jsonl"),
    ]


def test_the_nth_play_of_a_game_in_a_folder_is_in_its_nth_pass():
    files = recording("x/1.jsonl", "late", began=9), recording("x/2.jsonl", "early"), recording("x/3.jsonl", "b", B)
    assert plays_by_scorecard(*files) == {"x/p0": ["b", "early"], "x/p1": ["late"]}


def test_a_copy_of_a_whole_folder_is_no_second_scorecard():
    copies = [recording(f"{folder}/1.jsonl", "one") for folder in ("x backup", "x")]
    assert plays_by_scorecard(*copies) == {"x": ["one"]}


def test_an_unreadable_file_stands_for_the_play_that_the_card_beside_it_lacks():
    identity = identity_of(unreadable("x/lost.jsonl"), card("x/card.json", "c", [("one", A)]))
    assert [(play.key, [file.item.path for file in play.blanks]) for play in identity.plays] == [
        ("one", ["x/lost.jsonl"])
    ]


def test_an_unreadable_file_is_an_unknown_play_of_each_agent_that_it_may_be_of():
    named = [recording(f"x/{A}.{agent}.{UUID(n)}.recording.jsonl", agent) for n, agent in enumerate(("ada", "bob"))]
    lost = f"runs/x/{B}.jsonl"
    assert plays_by_scorecard(*named, unreadable(f"x/{B}.jsonl")) == {"x/ada": ["ada", lost], "x/bob": ["bob", lost]}


@pytest.mark.parametrize(("names", "agents"), [(["ada"], ["ada"]), (["ada", "bob"], ["ada", "bob", "runs"])])
def test_a_file_that_names_no_agent_joins_the_only_one_beside_it(names, agents):
    named = [recording(f"x/{A}.{agent}.{UUID(n)}.recording.jsonl", agent) for n, agent in enumerate(names)]
    assert [name for name, _ in agents_of(*named, recording("x/2.jsonl", "other", B))] == agents


@pytest.mark.parametrize(
    ("first", "second", "agents"),
    [
        ({"config": '{"seed":1}'}, {"config": '{"seed":2}'}, ["s", "s"]),
        ({"config": '{"seed":1}'}, {"config": '{"memory":true}'}, ["s (memory=true)", "s (plain)"]),
        ({"model": "m1"}, {"model": "m2"}, ["s (m1)", "s (m2)"]),
        ({"tags": ("fast",)}, {}, ["s (fast)", "s (plain)"]),
    ],
)
def test_any_stated_difference_makes_another_agent(first, second, agents):
    cards = [card(f"{id_}.json", id_, [(id_, A)], agent="s", **said) for id_, said in (("c", first), ("d", second))]
    assert [name for name, _ in agents_of(*cards)] == agents
