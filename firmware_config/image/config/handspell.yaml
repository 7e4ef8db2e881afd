# For rpi-image-gen. From an unpacked release file:
#   rpi-image-gen build -S "$PWD/firmware_config/image" -c handspell.yaml -- IGconf_device_layer=rpi4
# It sets no password, so nobody can log in, and it has no SSH server.
device:
  layer: rpi5
  # The box replaces this with a name of its own at its first start.
  hostname: handspell

image:
  layer: image-rpios
  name: handspell
  boot_part_size: 256M
  # It does not grow by itself. This fits an 8 GB card, with room for an update beside the running version.
  root_part_size: 6G

# The channels that are allowed in every country.
ieee80211:
  regdom: "00"

layer:
  app: handspell
