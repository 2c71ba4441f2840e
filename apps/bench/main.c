/* overlap-bench: verifies and then times the library, beside plain baselines. */
#include "baseline.h"
#include "report.h"
#include "sections.h"

#include <stdio.h>
#include <stdlib.h>

/* In the order of their names. */
static section *const sections[SECTIONS] = {section_rules,   section_steps,    section_volumes,
                                            section_pass,    section_exchange, section_targets,
                                            section_halo,    section_overlap,  section_reduce,
                                            section_timeout, section_calls};

static ovl_status connect_by(bench *b, int64_t transport) {
    return bench_connect(b, (connection){transport, b->options.loopback, b->options.delay_us});
}

/* With the automatic transport connected. Exchanges are compared with those of the others. */
static option_list usual_transports(const bench *b) {
    option_list list = {1, {{OVL_TRANSPORT_AUTO}}};
    if (b->options.section != EXCHANGE || b->info.transport == OVL_TRANSPORT_MPI)
        return list;
    if (b->info.transport != OVL_TRANSPORT_PEER)
        list.items[list.count++][0] = OVL_TRANSPORT_PEER;
    list.items[list.count++][0] = OVL_TRANSPORT_MPI;
    return list;
}

static ovl_status run_sections(bench *b) {
    const option_list *given = &b->options.transports;
    TRY(job_check_launcher());
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (b->options.section >= HALO && ranks > 1)
        return REFUSE("the section %s runs on one rank", section_name(b->options.section));
    TRY(connect_by(b, given->items[0][0]));
    const option_list transports = given->count ? *given : usual_transports(b);
    if (b->options.section < HALO && !b->options.plan)
        TRY(measure_copy_rate(b));
    for (int t = 0; t < transports.count; t++) {
        ovl_status status = connect_by(b, transports.items[t][0]);
        if (status == OVL_ERR_UNAVAILABLE && !given->count)
            continue;
        TRY(status);
        sections[b->options.section](b);
    }
    return report_rows() ? OVL_OK : REFUSE("no row has such a --rule, --type and --size together");
}

static ovl_status run(bench *b, char **words, int rank) {
    TRY(job_agree(options_parse(words, &b->options)));
    if (!b->options.help && !b->options.version)
        return run_sections(b);
    if (rank == 0 && b->options.help)
        options_help();
    else if (rank == 0)
        print_version("overlap-bench");
    return OVL_OK;
}

int main(int argc, char **argv) {
    static bench b;
    int rank = job_start("overlap-bench", &argc, &argv);
    report_open(&b);
    ovl_status status = run(&b, argv + 1, rank);
    if (status == OVL_ERR_TIMEOUT)
        bench_check(&b, status);
    int code = report_close();
    if (!status && (fflush(stdout) != 0 || ferror(stdout)))
        status = ovl_error_set(OVL_ERR_IO, "cannot write the report");
    if (status && rank == 0)
        fprintf(stderr, "overlap-bench: %s\n", ovl_error_message());
    if (status && code != EXIT_FAILURE)
        code = exit_status_of(status);
    bench_close(&b);
    return job_end(code);
}
