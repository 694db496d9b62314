/* The constants are spelt out here, since a system's headers may be older than its kernel. */
#define _GNU_SOURCE
#include "launcher.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIR = 1 << 3,
    REMOVE_DIR = 1 << 4,
    REMOVE_FILE = 1 << 5,
    MAKE_DIR = 1 << 7,
    MAKE_REG = 1 << 8,
    REFER = 1 << 13,     /* from version 2 */
    TRUNCATE = 1 << 14,  /* from version 3 */
    IOCTL_DEV = 1 << 15, /* from version 5 */
    ON_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
};

static uint64_t handled;

int landlock_begin(void) {
    long version = syscall(CREATE_RULESET, NULL, 0, ASK_VERSION);
    require(version >= 1, "Landlock");
    handled = (REFER - 1) | (version >= 2 ? REFER : 0) | (version >= 3 ? TRUNCATE : 0) |
              (version >= 5 ? IOCTL_DEV : 0);
    struct {
        uint64_t files, tcp, signals_and_abstract_sockets;
    } denied = {handled, version >= 4 ? 3 : 0, version >= 6 ? 3 : 0};
    int rules = syscall(CREATE_RULESET, &denied, sizeof denied, 0);
    require(rules >= 0, "landlock_create_ruleset");
    return rules;
}

void landlock_allow(int rules, const char *path, bool write) {
    int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return;
    struct stat status;
    require(fstat(fd, &status) == 0, path);
    uint64_t access = EXECUTE | READ_FILE | READ_DIR;
    if (write)
        access |= WRITE_FILE | TRUNCATE | MAKE_REG | REMOVE_FILE | MAKE_DIR | REMOVE_DIR | REFER;
    if (!S_ISDIR(status.st_mode))
        access &= ON_FILES;
    struct __attribute__((packed)) {
        uint64_t access;
        int32_t fd;
    } rule = {access & handled, fd};
    require(syscall(ADD_RULE, rules, RULE_PATH_BENEATH, &rule, 0) == 0, path);
    close(fd);
}

void landlock_enforce(int rules) {
    require(syscall(RESTRICT_SELF, rules, 0) == 0, "landlock_restrict_self");
    close(rules);
}
