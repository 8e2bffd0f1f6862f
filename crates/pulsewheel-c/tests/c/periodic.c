#include "check.h"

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

static void a_planned_sweep_can_wait_out_its_first_period(void) {
    OK(pw_add_sweep(game, "eager", 4, PW_PLANNED, 0, swept, "eager"));
    OK(pw_add_sweep(game, "patient", 4, PW_PLANNED_AFTER_PERIOD, 0, swept, "patient"));
    CHECK(pw_add_sweep(game, "odd", 4, -3, 0, swept, NULL) == PW_OUT_OF_RANGE);
    CHECK(says(PW_SWEEPS, "\"patient\": every 4, offset 1\n  next in 0.2 s; none has run\n"));
    ticks(11);
    LOGGED("eager@0 eager@4 patient@5 eager@8 patient@9 ");
}

static void visited(pw_scheduler *scheduler, void *name, void *victim) {
    ran(scheduler, name);
    if (!strcmp(name, "killer")) OK(pw_remove_owner(scheduler, *(pw_owner *)victim));
}

static void a_roster_visits_a_share_of_its_live_members_on_each_tick(void) {
    static pw_owner victim;
    char *names[] = {"a", "b", "c", "d", "e", "f"};
    OK(pw_add_roster(game, "mobs", 3, visited, &victim)), OK(pw_add_sweep(game, "sweep", 99, 98, 0, swept, NULL));
    CHECK(pw_add_roster(game, "sweep", 3, visited, NULL) == PW_DUPLICATE);
    CHECK(pw_add_roster(game, "never", 0, visited, NULL) == PW_ZERO_INTERVAL);
    CHECK(pw_join_roster(game, "sweep", owner(0), NULL) == PW_NOT_FOUND);
    for (int i = 0; i < 6; i++) OK(pw_join_roster(game, "mobs", owner(i), names[i]));
    ticks(3);
    LOGGED("a@0 b@0 c@1 d@1 e@2 f@2 ");
    victim = owner(1);
    OK(pw_join_roster(game, "mobs", owner(0), "killer")), OK(pw_leave_roster(game, "mobs", owner(2)));
    OK(pw_pause_owner(game, owner(3)));
    ticks(3);
    LOGGED("killer@3 e@4 f@5 ");
    CHECK(says(PW_SWEEPS, "\"mobs\": every 3, a roster of 4\n") && pw_join_roster(game, "mobs", victim, NULL) == PW_DEAD_OWNER);
}

static int64_t nothing(pw_scheduler *scheduler, void *payload) {
    (void)scheduler, (void)payload;
    return 0;
}

static void a_budget_defers_a_burst_and_an_urgent_timer_passes_it(void) {
    pw_timer filler = {.kind = "filler", .callback = nothing}, command = named("command", 1, ran);
    pw_report report;
    const char *text;
    command.flags = PW_URGENT;
    for (int i = 0; i < 9000; i++) arm(filler);
    arm(command);
    OK(pw_tick(game, &report));
    CHECK(report.tick == 0 && report.ran == 1000 && report.deferred == 8000);
    OK(pw_describe_timers(game, "command", nobody, 9, &text));
    CHECK(strstr(text, "command") && !strstr(text, "filler"));
    ticks(1);
    LOGGED("command@1 command. ");
    CHECK(says(PW_KINDS, "filler") && says(PW_HEALTH, "pending") && pw_describe(game, 99, &text) == PW_OUT_OF_RANGE);
}

int main(void) {
    run(a_job_runs_in_slices_and_can_be_switched);
    run(sweeps_keep_pinned_offsets_and_are_planned_apart);
    run(a_planned_sweep_can_wait_out_its_first_period);
    run(a_roster_visits_a_share_of_its_live_members_on_each_tick);
    run(a_budget_defers_a_burst_and_an_urgent_timer_passes_it);
    return 0;
}
