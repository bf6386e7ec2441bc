import io
import ssl
import subprocess

import pytest
from made_records import write_record

from weld_monitor.console import accounts
from weld_monitor.console.access import MAX_FAILURES
from weld_monitor.console.address import Address
from weld_monitor.console.server import ROUTES
from weld_monitor.core.errors import InputError
from weld_monitor.records.reviews import read_reviews

PASSWORD = "a long wörd"
REVIEW = {"verdict": "good", "by": "Typed Name"}


@pytest.fixture
def stopped(tmp_path):
    folder = write_record(tmp_path, 1, cause="porosity")
    return folder, f"/review?record={folder.relative_to(tmp_path)}"


def log_in(client, name, password=PASSWORD, path="/login"):
    return client.ask(path, {"name": name, "password": password})


def test_another_site_can_neither_act_nor_read(serve, tmp_path, stopped):
    client, (folder, review) = serve(tmp_path), stopped
    for origin in ("http://example.test", "null", "", "http://127.0.0.1:1"):
        assert client.ask(review, REVIEW, Origin=origin).status == 403
    assert client.ask("/live/states", Upgrade="websocket", Origin="http://a.test").status == 403
    assert client.ask("/history", Host="example.test").status == 403
    assert client.ask("/history", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="image").status == 403
    assert not read_reviews(folder).readable
    followed = client.ask("/history", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")
    assert followed.status == 200
    assert "frame-ancestors 'none'" in followed.headers["Content-Security-Policy"]


def test_with_accounts_every_page_needs_a_login(serve, tmp_path):
    accounts.set_account("vi", "viewer", PASSWORD)
    client = serve(tmp_path)
    assert {route.path for route in ROUTES if route.role is None} == {"/login", "/logout"}
    for route in (route for route in ROUTES if route.role):
        reply = client.ask(route.path, {} if route.method == "POST" else None)
        assert reply.status == 401 or reply.headers["Location"].startswith("/login?")


def test_each_role_may_do_only_its_own(serve, tmp_path, stopped):
    client, (folder, review) = serve(tmp_path), stopped
    # A console over records alone has no cell to acknowledge.
    for role, statuses in zip(accounts.ROLES, [(403, 403), (404, 403), (404, 303)], strict=True):
        accounts.set_account(role, role, PASSWORD)
        log_in(client, role)
        assert client.ask("/history").status == 200
        acknowledged = client.ask("/live/acknowledge", {})
        assert (acknowledged.status, client.ask(review, REVIEW).status) == statuses
    assert [each.by for each in read_reviews(folder).readable] == ["engineer"]


def test_a_session_ends_with_its_logout_or_its_password(serve, tmp_path):
    accounts.set_account("op", "operator", PASSWORD)
    client = serve(tmp_path)
    reply = log_in(client, "op", path="/login?next=//example.test")
    assert reply.headers["Location"] == "/"
    assert "HttpOnly" in reply.headers["Set-Cookie"]
    client.ask("/logout", {})
    assert client.ask("/history").status == 303
    log_in(client, "op")
    accounts.set_account("op", "operator", "another password")
    assert client.ask("/history").status == 303


def test_failed_logins_are_limited_and_damaged_accounts_let_nobody_in(serve, tmp_path):
    accounts.set_account("op", "operator", PASSWORD)
    client = serve(tmp_path)
    assert {log_in(client, "op", "mistyped").status for _ in range(MAX_FAILURES)} == {401}
    assert log_in(client, "op").status == 429
    accounts.accounts_file().write_text("{")
    assert client.ask("/history").status == 303


def test_accounts_are_managed_by_command_and_keep_no_password(weld, monkeypatch):
    for name in ("eva", "otto"):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
        assert weld("console", "--add-user", name, "--role", "engineer").code == 0
    assert weld("console", "--remove-user", "otto", "--json").rows == [
        {"name": "eva", "role": "engineer"}
    ]
    assert "last account" in weld("console", "--remove-user", "eva").err
    monkeypatch.setattr("sys.stdin", io.StringIO("short\n"))
    assert "5 characters" in weld("console", "--add-user", "eva").err
    assert accounts.checked_account("eva", PASSWORD)
    assert "long" not in accounts.accounts_file().read_text()
    assert accounts.accounts_file().stat().st_mode & 0o077 == 0


def test_a_new_password_leaves_the_role_as_it_was(weld, monkeypatch):
    accounts.set_account("eva", "engineer", "the old password")
    for name, role in ("eva", "engineer"), ("otto", "viewer"):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
        assert weld("console", "--add-user", name).code == 0
        assert accounts.checked_account(name, PASSWORD).role == role


def test_an_address_beyond_loopback_needs_accounts_and_tls():
    public = Address("0.0.0.0", 8480)
    with pytest.raises(InputError, match="needs accounts"):
        public.tls()
    accounts.set_account("op", "operator", PASSWORD)
    with pytest.raises(InputError, match="needs TLS"):
        public.tls()
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=cell"
    subprocess.run(make.split(), cwd=accounts.console_home(), check=True, capture_output=True)
    assert public.tls().minimum_version >= ssl.TLSVersion.TLSv1_2


def test_bad_options_are_named(weld, serve, tmp_path):
    taken = serve(tmp_path).address.port
    for words, cause in (
        (["--port", taken], "cannot listen"),
        (["--port", "http"], "give a number"),
        (["--shifts", "early"], "give their starts"),
        ([tmp_path / "absent"], "is no folder"),
    ):
        outcome = weld("console", *words)
        assert (outcome.code, cause in outcome.err) == (2, True)
