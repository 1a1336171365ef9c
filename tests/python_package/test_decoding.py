"""The library's own decoding of pictures, which every language shares."""


def test_decoding_is_safe_in_a_server(todays_tools, monkeypatch):
    # glibc does not fill the small blocks that it caches for each thread.
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")
    todays_tools.check("check_decoding.py")
