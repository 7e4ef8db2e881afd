/* A qemu plugin. It counts the emulated program's instructions in the file $COUNTER, which that program can map too. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Debian does not package qemu-plugin.h. */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*)(unsigned, void *), int flags, void *data);
size_t qemu_plugin_tb_n_insns(const void *block);

int qemu_plugin_version = API_VERSION;
static uint64_t *count; /* Not atomic: the program must keep to one thread. */

static void executed(unsigned cpu, void *instructions) { *count += (uintptr_t)instructions; }

static void translated(uint64_t plugin, void *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, executed, 0, (void *)qemu_plugin_tb_n_insns(block));
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
    count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, open(getenv("COUNTER"), O_RDWR), 0);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
    return count == MAP_FAILED;
}
