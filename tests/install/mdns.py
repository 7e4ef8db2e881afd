"""Asks the local link for a name's address, as a phone does. The checks run it only on networks of their own."""

import socket
import struct
import sys


def address_of(name, own_address):
    labels = b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))
    with socket.socket(type=socket.SOCK_DGRAM) as channel:
        channel.settimeout(2)
        channel.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton(own_address))
        channel.sendto(struct.pack("!6H", 1, 0, 1, 0, 0, 0) + labels + b"\0\0\1\0\1", ("224.0.0.251", 5353))
        try:
            return socket.inet_ntoa(channel.recv(512)[-4:])
        except TimeoutError:
            return None


if __name__ == "__main__":
    print(address_of(*sys.argv[1:]))
