import itertools

import pytest
from fakes.appliance import ENTERPRISE, OPEN, WPA3

from handspell.system import identity, network, network_manager
from handspell.system.actions import Erase, HelperError, Join, Nearby, StayHotspot
from handspell.system.client import ask

HOME, SHOP = ["home", "home password"], ["shop", "shop password"]


@pytest.fixture
def box(appliance, air):
    """A new box, whose hotspot is up."""
    air.add(*HOME), air.add(*SHOP)
    appliance.tick(network.FIRST_WAIT_SECONDS)
    return appliance


def join(box, name, password):
    assert ask(Join(name, password)).network.mode == "joining"
    return box.tick()


def test_a_new_box_looks_around_and_then_opens_a_hotspot_that_is_never_saved(appliance, air):
    air.add(*HOME)
    assert (appliance.tick().mode, air["on"]) == ("none", None)
    air.call("SetLastScan", "x", -1)
    assert appliance.tick(network.FIRST_WAIT_SECONDS).mode == "none"
    air.call("SetLastScan", "x", 9000)
    now = appliance.tick()
    assert (now.mode, now.nearby) == ("hotspot", (Nearby("home", 70, "wpa2"),))
    assert (air["on"], air["saved"]) == (appliance.hotspot, [])


def test_each_box_has_a_name_and_password_of_its_own_and_keeps_them(box, tmp_path):
    first, other = box.hotspot, identity.StoredIdentity(type(box.places)(tmp_path / "other")).now
    box.boot()
    assert box.hotspot == first and len(first[1]) == 12
    assert other.password != first[1]
    assert (box.places.state / "identity.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("host", "renamed"), [("raspberrypi", True), ("handspell", True), ("front-desk", False)])
def test_only_a_stock_host_name_is_replaced(appliance, monkeypatch, host, renamed):
    monkeypatch.setattr(identity.socket, "gethostname", lambda: host)
    identity.announce("handspell-abcd")
    assert ("hostnamectl hostname handspell-abcd" in appliance.ran) == renamed


@pytest.mark.parametrize(
    ("name", "password"),
    [
        ('Ann\'s "Wi-Fi" $(reboot) ', ' it\'s `id`; "$(id)" \\n '),
        ("--help", "--version"),
        ("café ☕ <b>", "pässwörd;[x]=1"),
        ("n" * 32, "0123456789abcdef" * 4),
    ],
)
def test_a_name_and_password_stay_text_and_outlast_a_restart(box, air, name, password):
    air.add(name, password)
    assert (join(box, name, password).name, air["count"]) == (name, 1)
    box.boot()
    assert air["on"] == [name, password] and box.ran == []


def test_a_wrong_password_brings_the_hotspot_back_and_is_not_kept(box, air):
    now = join(box, "home", "not the password")
    assert (now.mode, air["on"], air["saved"], air["count"]) == ("hotspot", box.hotspot, [], 1)
    assert now.problem == "The box could not join “home”. Check the password."
    assert join(box, *HOME).problem == ""


@pytest.mark.parametrize("name", ["home", "shop", "nowhere"])
def test_a_failed_change_returns_to_the_network_that_worked(box, air, name):
    join(box, *HOME)
    assert name in join(box, name, "not the password").problem
    assert (air["on"], air["saved"]) == (HOME, [HOME])


def test_a_new_password_replaces_the_old(box, air):
    join(box, *HOME)
    air.set_password("home", "a new password")
    assert box.tick().mode == "none"
    assert box.tick(network.WAIT_SECONDS).mode == "hotspot"
    join(box, "home", "a new password")
    assert air["saved"] == [["home", "a new password"]]


def test_after_a_router_comes_back_the_hotspot_makes_way_but_cuts_nobody_off(box, air):
    join(box, *HOME)
    air.set_password("home", None)
    box.boot()
    assert box.tick(network.FIRST_WAIT_SECONDS).mode == "none"
    assert box.tick(network.WAIT_SECONDS).mode == "hotspot"
    air.set_password(*HOME)
    (box.programs / "guest").touch()
    assert box.tick(network.RETRY_SECONDS).mode == "hotspot"
    (box.programs / "guest").unlink()
    assert box.tick().mode == "hotspot"
    assert box.tick(network.RETRY_SECONDS).name == "home"


def test_a_box_that_was_told_to_stays_a_hotspot_until_it_is_told_to_join(box, air):
    join(box, *HOME)
    ask(StayHotspot())
    assert box.tick().mode == "hotspot"
    box.boot()
    assert box.tick(network.RETRY_SECONDS).mode == "hotspot"
    assert join(box, "shop", "not the password").stays_hotspot
    assert not join(box, *SHOP).stays_hotspot


@pytest.mark.parametrize(
    ("methods", "password", "message"),
    [(ENTERPRISE, "long enough", "user name"), (WPA3, "", "needs a password"), (OPEN, "long enough", "is open")],
)
def test_what_cannot_work_is_refused_before_the_phone_is_cut_off(box, air, methods, password, message):
    air.add("cafe", "", methods)
    box.tick()
    with pytest.raises(HelperError, match=message):
        ask(Join("cafe", password))


def test_a_repeat_is_one_change_and_another_has_to_wait(box):
    assert [ask(Join(*HOME)).network.changes for _ in range(2)] == [1, 1]
    with pytest.raises(HelperError, match="still making"):
        ask(Join(*SHOP))


def test_erasing_forgets_the_networks_and_the_hotspots_password_even_across_a_power_cut(box, air):
    join(box, *HOME)
    before = box.hotspot
    box.write("var/lib/NetworkManager/dnsmasq-wlan0.leases", "anna's phone")
    ask(Erase())
    box.boot()
    box.tick(network.FIRST_WAIT_SECONDS)
    assert air["saved"] == [] and air["on"] == box.hotspot != before
    assert not list(box.places.root.glob("var/lib/NetworkManager/*")) and "--vacuum-time" in box.ran[0]


class PowerCut(BaseException):
    pass


@pytest.mark.parametrize("whole_box", [True, False], ids=["box", "helper"])
@pytest.mark.parametrize("password", [SHOP[1], "not the password"])
@pytest.mark.parametrize("start", ["hotspot", "home"])
def test_killed_at_each_step_of_a_change_it_comes_back_within_reach(box, air, monkeypatch, start, password, whole_box):
    send, outcomes = network_manager.NetworkManager._send, set()
    for step in itertools.count():
        air.call("StartAfresh"), air.add(*HOME), air.add(*SHOP)
        box.boot()
        join(box, *HOME) if start == "home" else box.tick(network.FIRST_WAIT_SECONDS)
        changes = itertools.count()

        def until_the_cut(manager, path, interface, method, *more, step=step, changes=changes):
            answer = send(manager, path, interface, method, *more)
            if not method.startswith(("Get", "List")) and next(changes) == step:
                raise PowerCut
            return answer

        with monkeypatch.context() as patch:
            patch.setattr(network_manager.NetworkManager, "_send", until_the_cut)
            try:
                join(box, "shop", password)
                break
            except PowerCut:
                pass
        if whole_box:
            box.boot()
        else:
            box.keeper = network.Keeper(box.helper.identity, box.places)
            box.tick()
        box.tick(network.WAIT_SECONDS)
        assert air["on"] in (box.hotspot, HOME, SHOP)
        assert all(each in (HOME, SHOP) for each in air["saved"]) and (HOME in air["saved"]) == (start == "home")
        outcomes.add(air["on"][0])
    assert step >= 3 and outcomes
