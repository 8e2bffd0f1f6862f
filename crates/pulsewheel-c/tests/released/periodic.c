#include "check.h"

static bool says(int topic, const char *part) {
    const char *text;
    OK(pw_describe(game, topic, &text));
    return strstr(text, part);
}

static int sliced(pw_scheduler *scheduler, void *name, int64_t *delay) {
    static int calls;
    ran(scheduler, name);
    CHECK(*delay == 1 && pw_set_job_enabled(scheduler, name, false) == PW_IN_CALLBACK);
    OK(pw_cancel(scheduler, arm(named("inner", 1, ran))));
    return ++calls == 1 ? PW_CONTINUE_AFTER : calls == 2 ? PW_DONE : PW_STOP;
}

static void a_job_runs_in_slices_and_can_be_switched(void) {
    OK(pw_add_job(game, "save", 2, 10, 0, sliced, "save")), OK(pw_add_job(game, "save", 2, 10, 0, sliced, "save"));
    CHECK(pw_add_job(game, "save", 2, 11, 0, sliced, NULL) == PW_DUPLICATE);
    CHECK(pw_add_job(game, "never", 2, 0, 0, sliced, NULL) == PW_ZERO_INTERVAL);
    CHECK(pw_set_job_enabled(game, "absent", true) == PW_NOT_FOUND);
    ticks(40);
    OK(pw_set_job_enabled(game, "save", true)), OK(pw_set_job_enabled(game, "save", false));
    ticks(30);
    LOGGED("save@2 inner! save@3 inner! save@12 inner! ");
    CHECK(says(PW_JOBS, "save") && says(PW_JOBS, "disabled"));
}

static void swept(pw_scheduler *scheduler, void *name) { ran(scheduler, name); }

static void sweeps_keep_pinned_offsets_and_are_planned_apart(void) {
    int64_t offset;
    OK(pw_add_sweep(game, "planned", 2, PW_PLANNED, 0, swept, "planned"));
    OK(pw_add_sweep(game, "pinned", 4, 0, 0, swept, "pinned"));
    CHECK(pw_add_sweep(game, "pinned", 4, 0, 0, swept, NULL) == PW_DUPLICATE);
    CHECK(pw_add_sweep(game, "outside", 4, 4, 0, swept, NULL) == PW_OUT_OF_RANGE);
    OK(pw_sweep_offset(game, "planned", &offset));
    ticks(5);
    LOGGED("pinned@0 planned@1 planned@3 pinned@4 ");
    CHECK(offset == 1 && says(PW_SWEEPS, "\"pinned\": every 4, offset 0\n"));
}

static int64_t nothing(pw_scheduler *scheduler, void *payload) {
    (void)scheduler, (void)payload;
    return 0;
}

static void a_budget_defers_a_burst_and_an_urgent_timer_passes_it(void) {
    pw_timer filler = {.kind = "filler", .callback = nothing}, command = named("command", 1, ran);
    pw_report report;
    pw_owner anyone = {{0, 0}};
    const char *text;
    command.flags = PW_URGENT;
    for (int i = 0; i < 9000; i++) arm(filler);
    arm(command);
    OK(pw_tick(game, &report));
    CHECK(report.tick == 0 && report.ran == 1000 && report.deferred == 8000);
    OK(pw_describe_timers(game, "command", anyone, 9, &text));
    CHECK(strstr(text, "command") && !strstr(text, "filler"));
    ticks(1);
    LOGGED("command@1 command. ");
    CHECK(says(PW_KINDS, "filler") && says(PW_HEALTH, "pending") && pw_describe(game, 99, &text) == PW_OUT_OF_RANGE);
}

int main(void) {
    run(a_job_runs_in_slices_and_can_be_switched);
    run(sweeps_keep_pinned_offsets_and_are_planned_apart);
    run(a_budget_defers_a_burst_and_an_urgent_timer_passes_it);
    return 0;
}
