"""The parts of the box that the settings turn on and off, each made anew when its settings are edited."""

from operator import attrgetter

from handspell.appliance.lights import Lights
from handspell.appliance.listeners import Listener
from handspell.appliance.oled import OledListener
from handspell.appliance.reloading import Reloading
from handspell.appliance.service import Service
from handspell.appliance.settings import Settings
from handspell.appliance.systemd import is_service
from handspell.hardware.display import Screen
from handspell.hardware.pins import has_pins
from handspell.system.client import is_appliance


def add_parts(service: Service) -> None:
    """The page and MQTT are imported only if they are on."""

    def lights(settings: Settings) -> Lights | None:
        return Lights(settings, service) if has_pins() else None

    def oled(settings: Settings) -> OledListener | None:
        return OledListener(settings.display) if has_pins() and settings.display.driver != "none" else None

    def show_link(link: str) -> bool:
        return bool((shown_on := display.listener) and shown_on.show_link(link))

    def cover(screen: Screen | None) -> bool:
        return bool((shown_on := display.listener) and shown_on.cover(screen))

    def page(settings: Settings) -> Listener | None:
        if not settings.web.enabled:
            return None
        from handspell.web.server import CaptionServer

        return CaptionServer(service, settings.web, show_link, welcome)

    def mqtt(settings: Settings) -> Listener | None:
        if not settings.mqtt.host:
            return None
        from handspell.appliance.mqtt import Mqtt

        return Mqtt(settings.mqtt)

    service.broadcast.add(Reloading(service, attrgetter("button.pin", "lights"), lights))
    service.broadcast.add(display := Reloading(service, attrgetter("display"), oled))
    welcome = None
    if is_appliance() and is_service():
        from handspell.web.welcome import Welcome

        service.broadcast.add(welcome := Welcome(service, cover))
        service.modes.on_long_press = welcome.long_press
    service.broadcast.add(Reloading(service, attrgetter("web.enabled", "web.port"), page))
    service.broadcast.add(Reloading(service, attrgetter("mqtt"), mqtt))
