// A file's bytes must be on the disk before its name is, or a crash could leave the name on
// nothing.
#include "support/file.h"
#include "tests/suite.h"

#include <errno.h>
#include <unistd.h>

// The linker's --wrap sends the library's calls here.
int real_rename(const char *from, const char *to) __asm__("__real_rename");
int noted_rename(const char *from, const char *to) __asm__("__wrap_rename");
int noted_fsync(int file) __asm__("__wrap_fsync");

static off_t synced_bytes, synced_at_rename;
static bool sync_fails;

int noted_fsync(int file) {
    synced_bytes = lseek(file, 0, SEEK_END);
    errno = EIO;
    return sync_fails ? -1 : 0;
}

int noted_rename(const char *from, const char *to) {
    synced_at_rename = synced_bytes;
    return real_rename(from, to);
}

START_TEST(a_file_gets_its_name_only_once_it_is_synced) {
    char folder[] = "/tmp/vliw-sync-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    Error error;
    sync_fails = true;
    ck_assert(!file_write("out", "bytes", 5, &error) && !file_has_contents("out"));
    sync_fails = false;
    synced_bytes = 0;
    ASSERT_OK(file_write("out", "bytes", 5, &error), error);
    ck_assert_int_eq(synced_at_rename, 5);
    ck_assert(unlink("out") == 0 && rmdir(folder) == 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_file_gets_its_name_only_once_it_is_synced);
}
