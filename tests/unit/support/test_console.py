import pytest

from mxforge.support.console import without_secrets


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at redis://me:se@same@host:1/0 now", "at redis://***@host:1/0 now"),
        ("sesame@host:6379", "***@host:6379"),
        ("g++ -DAPI_TOKEN=sesame -c a.cc", "g++ -DAPI_TOKEN=*** -c a.cc"),
        ("http://host|bearer-token=sesame", "http://host|bearer-token=***"),
        ("it said opensesame twice", "it said *** twice"),
        ("undefined reference to `f@GLIBC_2.2'", "undefined reference to `f@GLIBC_2.2'"),
    ],
)
def test_secrets_are_hidden_and_the_rest_is_kept(text, shown, monkeypatch):
    monkeypatch.setenv("MY_PASSWORD", "opensesame")
    assert without_secrets(text) == shown
