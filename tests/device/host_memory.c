/* The free memory of made-up hosts. */
#include "../support/harness.h"
#include "../support/scratch.h"
#include "device/host.h"

#include <sys/stat.h>

static void begin(const char *groups) {
    enter_scratch();
    write_file("proc/meminfo", "MemTotal:  1000 kB\nMemFree:  5 kB\nMemAvailable:  600 kB\n"
                               "SwapTotal:  100 kB\nSwapFree:  40 kB\n");
    write_file("proc/self/cgroup", groups);
}

static void expect(uint64_t bytes, const char *group) {
    struct stat pool = {0};
    ck_assert(!group || stat(group, &pool) == 0);
    ovl_host_room room = ovl_host_measure(".");
    ck_assert_uint_eq(room.bytes, bytes);
    ck_assert_uint_eq(room.pool, pool.st_ino);
}

TEST(without_a_limit_the_node_counts) {
    begin("0::/job\n\nnonsense\n");
    write_file("sys/fs/cgroup/job/memory.max", "max\n");
    expect(640 << 10, NULL);
    ck_assert_uint_gt(ovl_host_measure("nowhere").bytes, (uint64_t)1 << 60);
    leave_scratch();
}

TEST(a_job_is_limited_above_its_tasks_and_cached_files_make_way) {
    begin("0::/slurm/job/task\n");
    write_file("sys/fs/cgroup/slurm/job/task/memory.max", "max\n");
    write_file("sys/fs/cgroup/slurm/job/memory.max", "50000\n");
    write_file("sys/fs/cgroup/slurm/job/memory.current", "30000\n");
    write_file("sys/fs/cgroup/slurm/job/memory.stat",
               "anon 7\nfile 9000\ninactive_file 2000\nactive_file 1000\n");
    write_file("sys/fs/cgroup/slurm/memory.max", "90000\n");
    expect(23000, "sys/fs/cgroup/slurm/job");
    write_file("sys/fs/cgroup/slurm/memory.current", "90001\n");
    expect(0, "sys/fs/cgroup/slurm/job");
    leave_scratch();
}

TEST(a_container_sees_its_group_as_the_top) {
    begin("5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/\n");
    write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    expect(640 << 10, NULL);
    write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "8000\n");
    write_file("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
    write_file("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
    expect(5500, "sys/fs/cgroup/memory");
    leave_scratch();
}

int main(void) {
    return run_unit_tests();
}
