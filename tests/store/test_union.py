from datetime import UTC, datetime, timedelta
from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from arcledger.store.entries import Metadata
from arcledger.store.union import contested, union


def pulled(second, path, content):
    return Metadata("games", path, content, pulled_at=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(0, second))


def history_of(changes, start=0, before=()):
    history, second = list(before), start
    for wait, path, content in changes:
        second += wait
        if {each.path: each.sha256 for each in history}.get(path) != content:
            history.append(pulled(second, path, content))
    return history


CHANGES = st.lists(st.tuples(st.integers(1, 3), st.sampled_from("ab"), st.sampled_from(["x", "y", None])), max_size=5)


@given(CHANGES, st.tuples(CHANGES, CHANGES, CHANGES))
def test_the_union_is_the_same_in_any_order_and_loses_nothing(shared, own):
    sides = [history_of(changes, 100, history_of(shared)) for changes in own]
    whole = union(*sides)
    for first, second, third in permutations(sides):
        assert union(union(first, second), third) == whole
        assert union(whole, first) == whole
        assert union(first) == first
    assert {(each.path, each.sha256) for each in whole} == {(each.path, each.sha256) for side in sides for each in side}


def test_a_teammates_later_first_pull_does_not_undo_a_revision():
    ours, theirs = [pulled(1, "a", "old"), pulled(2, "a", "new")], [pulled(3, "a", "old")]
    assert union(ours, theirs) == ours
    assert contested(ours, theirs) == []


def test_only_a_path_that_both_sides_changed_differently_is_contested():
    base = [pulled(1, "a", "old"), pulled(2, "b", "old"), pulled(3, "c", "old")]
    ours = [*base, pulled(4, "a", "ours"), pulled(5, "b", "same"), pulled(6, "c", "ours")]
    theirs = [*base, pulled(7, "a", "theirs"), pulled(8, "b", "same")]
    assert contested(ours, theirs) == [(ours[3], theirs[3])]
