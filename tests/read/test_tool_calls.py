"""A Duck model that reasons in its tool calls."""

from arcledger.sameness.signs import signs_of_recording
from arcledger.sources.discover import discover
from support import NEW, column, load, read_lines, record, winning, write_lines
from writers import as_writer

CALLS = "[USER PROMPT]\nGo.\n[TOOL CALL: python]\nlook()\n[TOOL RESULT: python]\nA wall.\n[TOOL CALL: python]\nup()\n"


def duck_log(tmp_path, name, *turns):
    """Each turn is a list of transcripts and leads to one action. The last leads to all that are left."""
    (file,), _ = record(tmp_path / "toolkit", winning(1), frames=False)
    first, *actions = as_writer("duck", read_lines(file))
    lines = [first]
    for number, action in enumerate(actions, 1):
        for text in turns[number - 1] if number <= len(turns) else ():
            lines.append({"type": "analysis", "action_num": number, "analysis_step": number, "transcript": text})
        lines.append(action | {"analysis_step": min(number, len(turns))})
    return write_lines(tmp_path / name / f"{NEW}_p0_events.jsonl", lines)


def test_tool_calls_are_the_thought_only_of_a_turn_without_words(tmp_path):
    turns = [CALLS], [f"[THINKING]\nHm.\n{CALLS}"], [CALLS, "[ASSISTANT]\nUp."], [f"[ASSISTANT]\n\n{CALLS}"]
    thoughts = column(load(duck_log(tmp_path, "run", *turns)), "SELECT thought FROM steps WHERE is_counted")
    assert thoughts[:4] == ["look()\n\nup()", "Hm.", "Up.", "look()\n\nup()"]


def test_tool_calls_do_not_change_what_a_stored_log_is_known_by(tmp_path):
    files = duck_log(tmp_path, "a", [CALLS], ["[THINKING]\nHm."]), duck_log(tmp_path, "b", [], ["[THINKING]\nHm."])
    with_calls, without = (signs_of_recording(discover(file, "", "recordings")[0]) for file in files)
    assert with_calls == without != ()


def test_equal_tool_calls_do_not_make_two_plays_one(tmp_path):
    files = duck_log(tmp_path, "a", [CALLS]), duck_log(tmp_path, "b", [CALLS, "[USER PROMPT]\nAgain."])
    assert column(load(*(file.parent for file in files)), "SELECT score FROM runs") == [10, 10]


def test_a_credential_in_a_tool_call_is_blanked(tmp_path):
    secret = "sk-ant-api03-" + "Qx7Lm2Zp9Rt4Vb8N" * 6
    file = duck_log(tmp_path, "run", [f"[TOOL CALL: python]\nlogin('{secret}')"])
    (thought,) = column(load(file), "SELECT DISTINCT thought FROM steps WHERE is_counted")
    assert thought.startswith("login(")
    assert secret not in thought
