import os

import pytest

from bearing_core import InputError, filesystem
from bearing_core.domain.errors import StorageError
from tests.servers import free_ports


@pytest.fixture
def on_s3(s3, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.url)
    return f"s3://plant/{tmp_path.name}"


def check_the_contract(root):
    filesystem.write_folder(f"{root}/a [é]*", {"x/1.csv": b"12345", ".hidden": b"", "2.csv": b""})
    filesystem.write(f"{root}/a [é]*b", b"beside it")
    folder = f"{root}/a [é]*"
    listed = filesystem.list_files(folder)
    assert [(entry.uri, entry.size) for entry in listed] == [(f"{folder}/2.csv", 0), (f"{folder}/x/1.csv", 5)]
    assert filesystem.list_files(listed[1].uri) == listed[1:]
    assert filesystem.list_names(folder) == ["2.csv", "x"]
    assert (filesystem.read(listed[1].uri, limit=2), filesystem.read(listed[1].uri, limit=99)) == (b"12", b"12345")
    with pytest.raises(FileExistsError):
        filesystem.write(listed[1].uri, b"54321", exclusive=True)
    filesystem.write(listed[1].uri, b"54321")
    assert filesystem.list_files(folder)[1].version != listed[1].version
    filesystem.remove(folder)
    assert (filesystem.list_files(folder), filesystem.list_names(f"{root}/none")) == ([], [])
    assert filesystem.read(f"{folder}b") == b"beside it"
    with pytest.raises(FileNotFoundError):
        filesystem.read(listed[1].uri)


def test_a_folder_keeps_the_contract(tmp_path):
    check_the_contract(str(tmp_path))


def test_s3_keeps_the_contract(on_s3):
    check_the_contract(on_s3)


def test_links_are_followed_but_not_in_circles(tmp_path):
    filesystem.write(f"{tmp_path}/real/1.csv", b"1")
    (tmp_path / "real/again").symlink_to(tmp_path / "real")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    assert [entry.uri for entry in filesystem.list_files(f"{tmp_path}/link")] == [f"{tmp_path}/link/1.csv"]


@pytest.mark.parametrize("call", [filesystem.read, filesystem.list_files, filesystem.list_names, filesystem.remove])
def test_an_outage_never_reads_as_absence(call, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_ports(1)[0]}")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    with pytest.raises(StorageError, match="did not answer"):
        call("s3://plant/anything")


def test_wrong_credentials_are_named_but_not_shown(on_s3, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    with pytest.raises(InputError, match="credentials") as caught:
        filesystem.list_files(on_s3)
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in str(caught.value)


@pytest.mark.parametrize("uri", ["s3://key:hunter2@bucket/x", "s3://bucket/x?secret=hunter2", "ftp://me:hunter2@host"])
def test_credentials_in_a_location_are_refused_unseen(uri):
    with pytest.raises(InputError) as caught:
        filesystem.absolute(uri)
    assert "hunter2" not in str(caught.value)
