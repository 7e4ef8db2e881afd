"""An SSD1306 on an I2C bus, below the real luma.oled. It decodes what it is sent back into pixels."""

import errno

import numpy as np


class Oled:
    def __init__(self, address=0x3C):
        self.address, self.plugged_in, self.on, self.open_buses = address, True, False, 0
        self.pixels = np.zeros((64, 128), bool)

    def bus(self, port):
        """In place of smbus2.SMBus."""
        self.open_buses += 1
        return self

    def write_i2c_block_data(self, address, register, commands):
        self._acknowledge(address)
        self.on = {0xAE: False, 0xAF: True}.get(commands[0], self.on)

    def i2c_rdwr(self, message):
        self._acknowledge(message.addr)
        pages = np.array(list(message)[1:], np.uint8).reshape(8, 1, 128)
        self.pixels = np.unpackbits(pages, axis=1, bitorder="little").reshape(64, 128).astype(bool)

    def close(self):
        self.open_buses -= 1

    def _acknowledge(self, address):
        if address != self.address or not self.plugged_in:
            raise OSError(errno.EREMOTEIO, "Remote I/O error")
