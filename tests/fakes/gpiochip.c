/* The kernel's GPIO character device, for LD_PRELOAD beneath the real lgpio. Every process sees the same lines.
 *
 * In the folder $FAKE_GPIO:
 *   gpiochipN   a chip; it holds the chip's label
 *   lineN       a pipe of the line's edge events, locked by the line's one owner
 *   levelN      "0" or "1", while something outside drives the line
 *   leds        a log of what the outputs were set to
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/gpio.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LINES 54
#define DESCRIPTORS 1024

static unsigned line_of[DESCRIPTORS];
static struct { __u64 flags; int output; } lines[LINES];

static int fail(int code) {
    errno = code;
    return -1;
}

static int open_fake(const char *name, int number, int flags) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, number < 0 ? "%s/%s" : "%s/%s%d", getenv("FAKE_GPIO"), name, number);
    if (!strcmp(name, "line")) mkfifo(path, 0600);
    return syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

static void set_output(unsigned line, int level) {
    int log = open_fake("leds", -1, O_WRONLY | O_APPEND | O_CREAT);
    dprintf(log, "GPIO%u %d\n", line, lines[line].output = level);
    close(log);
}

static int level_of(unsigned line) {
    if (lines[line].flags & GPIO_V2_LINE_FLAG_OUTPUT) return lines[line].output;
    char level = lines[line].flags & GPIO_V2_LINE_FLAG_BIAS_PULL_UP ? '1' : '0';
    int driven = open_fake("level", line, O_RDONLY);
    if (driven >= 0) {
        read(driven, &level, 1);
        close(driven);
    }
    return level == '1';
}

static int claim(int chip, struct gpio_v2_line_request *request) {
    char label[GPIO_MAX_NAME_SIZE] = "";
    unsigned line = request->offsets[0];
    pread(chip, label, sizeof label - 1, 0);
    /* Only the header's chip leads to the button and the lights. */
    if (strncmp(label, "pinctrl-", 8) || request->num_lines != 1 || line >= LINES) return fail(EINVAL);
    int descriptor = open_fake("line", line, O_RDWR | O_NONBLOCK);
    if (descriptor < 0 || descriptor >= DESCRIPTORS) abort();
    if (flock(descriptor, LOCK_EX | LOCK_NB)) {
        close(descriptor);
        return fail(EBUSY);
    }
    line_of[request->fd = descriptor] = line;
    lines[line].flags = request->config.flags;
    if (lines[line].flags & GPIO_V2_LINE_FLAG_OUTPUT)
        set_output(line, request->config.num_attrs && request->config.attrs[0].attr.values & 1);
    return 0;
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int), chip;
    va_end(rest);
    if (sscanf(path, "/dev/gpiochip%d", &chip) == 1) return open_fake("gpiochip", chip, flags);
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int ioctl(int descriptor, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    struct gpiochip_info *chip = argument;
    struct gpio_v2_line_info *line = argument;
    struct gpio_v2_line_values *values = argument;
    switch (request) {
    case GPIO_GET_CHIPINFO_IOCTL:
        *chip = (struct gpiochip_info){.name = "gpiochip", .lines = LINES};
        return pread(descriptor, chip->label, sizeof chip->label - 1, 0) > 0 ? 0 : fail(ENOTTY);
    case GPIO_V2_GET_LINEINFO_IOCTL:
        if (line->offset >= LINES) return fail(EINVAL);
        line->flags = lines[line->offset].flags;
        return 0;
    case GPIO_V2_GET_LINE_IOCTL:
        return claim(descriptor, argument);
    case GPIO_V2_LINE_GET_VALUES_IOCTL:
        values->bits = level_of(line_of[descriptor]);
        return 0;
    case GPIO_V2_LINE_SET_VALUES_IOCTL:
        if (!(lines[line_of[descriptor]].flags & GPIO_V2_LINE_FLAG_OUTPUT)) return fail(EPERM);
        set_output(line_of[descriptor], values->bits & 1);
        return 0;
    }
    return syscall(SYS_ioctl, descriptor, request, argument);
}
