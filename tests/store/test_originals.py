"""Small originals are packed once they are many, and are still found, checked, repaired and erased."""

import tarfile

import pytest

from arcledger.store import originals
from projects import QuickProject
from scripted import Play


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(originals, "_MOST_LOOSE", 3)
    for levels in range(4):
        Play(levels).save(tmp_path / "runs")
    made = QuickProject.make(tmp_path / "p", recordings={"runs": {"path": "../runs"}})
    made.pull()
    return made


def stored(project):
    """The number of packs and of loose files, and the hashes that can be read."""
    store = project.store
    hashes = {entry.sha256 for entry in store.files if entry.sha256}
    counts = (len(list(store.root.glob(pattern))) for pattern in ("packs/*", "objects/*/*"))
    return *counts, len([each for each in hashes if store.originals.locate(each).content_hash() == each])


def test_a_pack_is_a_tar_of_the_loose_files_and_is_never_changed(project, tmp_path):
    assert stored(project) == (1, 0, 4)
    (pack,) = project.root.glob("data/raw/packs/*")
    before = pack.read_bytes()
    with tarfile.open(pack) as tar:
        tar.extractall(tmp_path / "unpacked", filter="data")
    unpacked = originals.Originals(tmp_path / "unpacked", tmp_path)
    assert all(unpacked.locate(item.sha256).content_hash() == item.sha256 for item in project.origin.inputs)

    Play(4).save(tmp_path / "runs")
    assert "Read 5 recordings" in project.build()
    assert (stored(project), pack.read_bytes()) == ((1, 1, 5), before)
    assert sorted(project.rows("SELECT levels_completed FROM runs")) == [(levels,) for levels in range(5)]


def test_a_full_pack_is_followed_by_another(project, tmp_path, monkeypatch):
    monkeypatch.setattr(originals, "_PACK_BYTES", 1_000)
    for levels in range(4):
        Play(levels, after=3).save(tmp_path / "runs/more")
    project.pull()
    packs, loose, sound = stored(project)
    assert packs > 2 and (loose, sound) == (0, 8)


def test_a_damaged_member_is_restored_from_its_source(project):
    project.pull()
    pack, (offset, length) = project.store.originals.locate(project.origin.inputs[0].sha256)
    with open(pack, "r+b") as file:  # noqa: PTH123
        file.seek(offset + length // 2)
        file.write(b"damaged")
    assert "Restored 1 missing or damaged original" in project.pull()
    assert stored(project) == (1, 0, 4)


@pytest.mark.parametrize("place", [0, 520], ids=["its header", "a hash in it"])
def test_a_pack_whose_listing_is_damaged_is_named_and_left_alone(project, place):
    (pack,) = project.root.glob("data/raw/packs/*")
    pack.write_bytes(damaged := pack.read_bytes()[:place] + b"0000000" + pack.read_bytes()[place + 7 :])
    assert f"{pack} is damaged. Restore it with" in project.pull(status=1)
    assert pack.read_bytes() == damaged
    pack.unlink()
    assert "Restored 4 missing or damaged originals" in project.pull()


def test_an_erased_original_leaves_its_pack_and_the_others_stay(project):
    sha256 = project.origin.inputs[0].sha256
    project.store.originals.erase({sha256})
    assert stored(project) == (0, 3, 3)
    assert not project.store.originals.has(sha256)


def test_a_sound_file_outlives_its_damaged_copy_in_a_pack(project):
    store, (first, second, *_) = project.store, (item.sha256 for item in project.origin.inputs)
    store.originals.put(first, packed := store.originals.locate(first))
    with open(packed.file, "r+b") as file:  # noqa: PTH123
        file.seek(packed.span[0] + 20)
        file.write(b"damaged")
    store.originals.erase({second})
    assert stored(project) == (0, 3, 3)


def test_what_a_file_manager_leaves_in_the_store_is_passed_over(project, tmp_path):
    for name in ("packs/._0123456789abcdef.tar", f"objects/ab/._{'ab' * 32}.zst"):
        (file := project.root / "data/raw" / name).parent.mkdir(exist_ok=True)
        file.write_bytes(b"Mac OS X")
    for levels in range(4):
        Play(levels, after=3).save(tmp_path / "runs/more")
    project.pull()
    assert stored(project) == (3, 1, 8)
