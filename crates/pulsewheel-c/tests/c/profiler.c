// Sleeps give lower bounds only, so a slow machine cannot fail these.
#define _POSIX_C_SOURCE 200809L
#include <poll.h>
#include <time.h>

#include "check.h"

static char heard[8192];

static void hear(void *payload, int level, const char *line) {
    size_t used = strlen(heard);
    CHECK(payload == heard && !strchr(line, '\n') && says(PW_HEALTH, "pending"));
    snprintf(heard + used, sizeof heard - used, "%d %s\n", level, line);
}

static void stall(void) { poll(NULL, 0, 300); }

static void slow_sweep(pw_scheduler *scheduler, void *payload) {
    (void)payload;
    CHECK(pw_end_span(scheduler) == PW_NO_SPAN);
    stall();
    OK(pw_begin_span(scheduler, "left open"));
}

static int slow_job(pw_scheduler *scheduler, void *payload, int64_t *delay) {
    (void)scheduler, (void)payload, (void)delay;
    stall();
    return PW_STOP;
}

static int64_t slow_timer(pw_scheduler *scheduler, void *payload) {
    (void)scheduler, (void)payload;
    poll(NULL, 0, 150);
    return 0;
}

// Whether the slow pulses have this tick, with this as its first cause.
static bool blames(const char *tick, const char *cause) {
    const char *pulse = strstr(described(PW_SLOW_PULSES), tick), *first = pulse ? strchr(pulse, '\n') : NULL;
    const char *found = first ? strstr(first, cause) : NULL;
    return found && found < strchr(first + 1, '\n');
}

static uint64_t worst_ms(int part, const char *name) {
    pw_timing timing;
    OK(pw_get_timing(game, part, name, &timing));
    return timing.worst_ns / 1000000;
}

static void each_slow_pulse_has_its_cause_with_no_setting_up(void) {
    pw_timer slow = {.kind = "lightning", .callback = slow_timer, .delay = 3};
    pw_stats stats;
    pw_timing timing;
    OK(pw_new(4, &game)), OK(pw_set_log(game, hear, heard));
    CHECK(says(PW_SLOW_PULSES, "no pulse"));
    OK(pw_add_sweep(game, "mobs", 100, 1, 0, slow_sweep, NULL)), OK(pw_add_job(game, "save", 2, 100, 0, slow_job, NULL));
    arm(slow);
    ticks(5);
    OK(pw_begin_span(game, "input")), stall(), OK(pw_end_span(game));
    ticks(1);
    OK(pw_begin_span(game, "pulse")), ticks(1), OK(pw_begin_span(game, "output")), stall();
    OK(pw_end_span(game)), OK(pw_end_span(game));
    CHECK(pw_end_span(game) == PW_NO_SPAN);

    CHECK(blames("tick 1,", "sweep \"mobs\"") && blames("tick 2,", "job \"save\""));
    CHECK(blames("tick 3,", "timer \"lightning\""));
    CHECK(blames("tick 5,", "span \"input\"") && blames("tick 6,", "span \"output\""));
    CHECK(strstr(heard, "2 pulse overflow ") && strstr(heard, "causes=sweep \"mobs\"") && strstr(heard, "slow handler"));
    CHECK(says(PW_PROFILE, "sweep \"mobs\"") && says(PW_HEALTH, "pulses     7 ran") && says(PW_SWEEPS, "next in 23.5 s; 1 ran"));

    OK(pw_get_stats(game, &stats));
    CHECK(stats.pulses == 7 && stats.overflows >= 4 && stats.ran == 2 && stats.last_pulse_ns >= 300000000);
    CHECK(worst_ms(PW_OF_PULSES, NULL) >= 300 && worst_ms(PW_OF_SWEEP, "mobs") >= 300);
    CHECK(worst_ms(PW_OF_JOB, "save") >= 300 && worst_ms(PW_OF_SPAN, "input") >= 300);
    CHECK(pw_get_timing(game, PW_OF_SPAN, "mobs", &timing) == PW_NOT_FOUND);
    CHECK(pw_get_timing(game, 99, "mobs", &timing) == PW_OUT_OF_RANGE);

    heard[0] = 0;
    OK(pw_set_log(game, NULL, NULL)), OK(pw_begin_span(game, "unheard")), stall(), OK(pw_end_span(game));
    CHECK(!heard[0]);
    for (int depth = 0; depth < 32; depth++) OK(pw_begin_span(game, "deep"));
    CHECK(pw_begin_span(game, "too deep") == PW_FULL);
    OK(pw_free(game));
}

static void nothing(pw_scheduler *scheduler, void *payload) { (void)scheduler, (void)payload; }

static void descriptions_fit_a_telnet_screen_whatever_the_names(void) {
    char name[250] = "caf\xc3\xa9 \x1b[31m\r\n\xff";
    memset(name + strlen(name), 'x', 200);
    pw_timer odd = {.kind = name, .callback = slow_timer, .key = UINT64_MAX, .every = 70, .flags = PW_URGENT};
    odd.owner = odd.target = odd.tie = owner(UINT64_MAX);
    arm(odd), arm(named("door", 72, ran));
    OK(pw_add_sweep(game, name, 1, 0, 0, nothing, NULL)), OK(pw_add_job(game, name, 0, 9, 0, slow_job, NULL));
    OK(pw_begin_span(game, name)), ticks(2), OK(pw_end_span(game));
    for (int topic = PW_HEALTH; topic <= PW_PROFILE; topic++) CHECK(described(topic)[0]);
    CHECK(strstr(timers_described(), "...\n\"door\" in 3.5 s\n") && worst_ms(PW_OF_KIND, name) >= 150);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static pw_pacing pace(void) {
    pw_pacing pacing;
    OK(pw_pace(game, &pacing));
    return pacing;
}

static void a_poll_loop_is_never_ahead_and_a_stall_is_owed_up_to_a_limit(void) {
    pw_setting three = {PW_MAX_OWED, 3}, none = {PW_MAX_OWED, 0};
    pw_stats stats;
    CHECK(pw_new_with(50, &none, 1, &game) == PW_OUT_OF_RANGE);
    OK(pw_new_with(50, &three, 1, &game)), OK(pw_set_log(game, hear, heard));
    double began = seconds();
    CHECK(pace().owed == 1 && pace().owed == 1 && pace().wait_us == 0);
    for (int run = 0; run < 11;) {
        pw_pacing pacing = pace();
        CHECK(pacing.wait_ms <= 20 && pacing.wait_ms == (pacing.wait_us + 999) / 1000);
        poll(NULL, 0, pacing.wait_ms);
        for (uint32_t i = 0; i < pacing.owed; i++, run++) OK(pw_tick(game, NULL));
    }
    CHECK(seconds() - began >= 0.2);
    stall();
    CHECK(pace().owed == 3);
    OK(pw_get_stats(game, &stats));
    CHECK(stats.dropped >= 11 && strstr(heard, "pulses dropped"));
    OK(pw_free(game));
}

// The C library has by then destroyed this thread's own variables.
static void it_still_works_as_the_process_exits(void) {
    if (pw_tick(game, NULL) != PW_OK || pw_free(game) != PW_OK) _Exit(1);
}

int main(void) {
    each_slow_pulse_has_its_cause_with_no_setting_up();
    run(descriptions_fit_a_telnet_screen_whatever_the_names);
    a_poll_loop_is_never_ahead_and_a_stall_is_owed_up_to_a_limit();
    OK(pw_new(4, &game)), OK(pw_set_log(game, hear, heard));
    return atexit(it_still_works_as_the_process_exits);
}
