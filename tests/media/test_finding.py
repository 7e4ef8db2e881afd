from pathlib import Path

from handspell.media.finding import find_inputs


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_a_folder_is_read_in_natural_order_with_its_subfolders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["a2.jpg", "A10.JPG", "b/1.mp4", "b/²/x.png", "c.webm"]
    make(tmp_path / "in", *reversed(names), ".git/x.jpg", "._a2.jpg", "Thumbs.db", "b/Desktop.ini", "__MACOSX/a.jpg")
    found = find_inputs(["./in/"])
    assert [source.path for source in found] == [f"./in/{name}" for name in names]
    assert [source.in_folder for source in found] == [Path(name) for name in names]


def test_named_files_stay_as_given_even_if_hidden_or_missing(tmp_path):
    make(tmp_path, ".a.jpg")
    paths = ["z.jpg", f"{tmp_path}//.a.jpg", "z.jpg", "", "x" * 5000]
    assert [source.path for source in find_inputs(paths)] == paths


def test_only_other_kinds_of_file_in_a_folder_are_incidental(tmp_path):
    make(tmp_path, "a.HEIC", "b.jpg", "notes.txt")
    found = find_inputs([str(tmp_path), str(tmp_path / "notes.txt")])
    assert [source.incidental for source in found] == [False, False, True, False]


def test_links_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, "in/a.jpg", "elsewhere/b.jpg")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/more").symlink_to(tmp_path / "elsewhere")
    assert [str(source.in_folder) for source in find_inputs([str(tmp_path / "in")])] == ["a.jpg", "more/b.jpg"]


def test_an_empty_folder_is_a_problem(tmp_path):
    (only,) = find_inputs([str(tmp_path)])
    assert "no photos or videos" in str(only.problem)
    assert not only.incidental
