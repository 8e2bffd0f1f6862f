#include "check.h"
#include "codec.h"

static unsigned char kept[8192];

static size_t keep(pw_saved saved) {
    CHECK(saved.length <= sizeof kept);
    memcpy(kept, saved.bytes, saved.length);
    return saved.length;
}

static void reboot(uint32_t rate) {
    pw_setting no_limit = {PW_TIME_BUDGET_US, 0};
    OK(pw_free(game)), OK(pw_new_with(rate, &no_limit, 1, &game));
    logged[0] = 0;
}

static int job(pw_scheduler *scheduler, void *name, int64_t *delay) {
    (void)delay;
    return (int)ran(scheduler, name);
}

static void swept(pw_scheduler *scheduler, void *name) { ran(scheduler, name); }

static void boot(void) {
    add_codec("curse"), add_codec("poison"), add_codec("stun");
    OK(pw_add_job(game, "rent", 12, 100, 0, job, "rent")), OK(pw_add_sweep(game, "weather", 100, 11, 0, swept, "weather"));
}

// The sample was saved after this.
static pw_id play(void) {
    pw_owner player = owner(7), actions = child(player, 1);
    pw_timer poison = owned("poison", 6, player), stun = owned("stun", 7, player);
    poison.every = 4, poison.times = 2, poison.target = owner(8), stun.tie = actions, stun.flags = PW_PAUSING;
    arm(poison), arm(stun), arm(owned("curse", 2, actions)), arm(owned("swing", 9, player));
    pw_id id = arm(named("curse", 8, ran));
    ticks(5);
    return id;
}

static void goes_on_as_it_would_have(void) {
    ticks(9);
    LOGGED("poison@6 stun@7 stun. curse@8 curse. curse@9 curse. poison@10 poison. weather@11 rent@12 ");
}

static void a_restore_keeps_the_tick_the_ids_and_the_jobs(void) {
    pw_saved saved;
    pw_restored restored;
    boot();
    pw_id id = play();
    OK(pw_save(game, &saved));
    CHECK(saved.timers == 4 && saved.left_out == 1 && says(PW_LAST_PROBLEM, "left out 1 of \"swing\""));
    size_t length = keep(saved);
    CHECK(pw_restore(game, kept, length, NULL) == PW_NOT_EMPTY && says(PW_LAST_PROBLEM, "has timers or owners"));
    reboot(20), boot();
    OK(pw_restore(game, kept, length, &restored));
    CHECK(restored.timers == 4 && restored.left_out == 0 && info_of(id).remaining == 3 && !described(PW_LAST_PROBLEM)[0]);
    goes_on_as_it_would_have();

    reboot(40), add_codec("curse");
    OK(pw_restore(game, kept, length, &restored));
    CHECK(restored.timers == 2 && restored.left_out == 2 && info_of(id).remaining == 6);
    CHECK(says(PW_LAST_PROBLEM, "left out 1 of \"stun\": it has no codec"));
}

static void add_periodic_work(void) {
    OK(pw_add_sweep(game, "hour", 10, PW_PLANNED_AFTER_PERIOD, 0, swept, "hour"));
    OK(pw_add_job(game, "purge", 1, 2, 0, job, "purge"));
}

static void sweeps_keep_their_beats_and_jobs_stay_off_in_a_build_with_more(void) {
    pw_saved saved;
    add_periodic_work(), OK(pw_set_job_enabled(game, "purge", false));
    ticks(11);
    LOGGED("hour@10 ");
    OK(pw_save(game, &saved));
    size_t length = keep(saved);
    for (int is_added_first = 0; is_added_first < 2; is_added_first++) {
        reboot(20);
        OK(pw_add_sweep(game, "new", 10, PW_PLANNED_AFTER_PERIOD, 9000, swept, "new"));
        if (is_added_first) add_periodic_work();
        OK(pw_restore(game, kept, length, NULL));
        if (!is_added_first) add_periodic_work();
        ticks(19);
        LOGGED("hour@20 new@21 ");
    }
}

static size_t read_sample(const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file);
    size_t length = fread(kept, 1, sizeof kept, file);
    fclose(file);
    return length;
}

static void the_samples_of_version_1_open(void) {
    pw_restored restored;
    boot();
    OK(pw_restore(game, kept, read_sample("tests/samples/v1.save"), NULL));
    goes_on_as_it_would_have();
    OK(pw_import_owner(game, owner(70), kept, read_sample("tests/samples/v1.owner"), &restored));
    ticks(6);
    CHECK(restored.timers == 3);
    LOGGED("poison@15 stun@16 stun. curse@18 curse. poison@19 poison. ");
}

static void an_owner_comes_back_under_another_number(void) {
    pw_saved saved;
    pw_restored restored;
    boot(), play();
    OK(pw_set_parent(game, owner(9), owner(7)));
    arm(owned("curse", 50, owner(9)));
    OK(pw_export_owner(game, owner(7), &saved));
    CHECK(saved.timers == 3 && saved.left_out == 1);
    size_t length = keep(saved);
    reboot(20), add_codec("curse"), add_codec("poison"), add_codec("stun");
    CHECK(pw_restore(game, kept, length, NULL) == PW_BAD_SAVE && says(PW_LAST_PROBLEM, "not from pw_save"));
    turned_down = "stun";
    OK(pw_import_owner(game, owner(70), kept, length, &restored));
    turned_down = "";
    CHECK(restored.timers == 1 && restored.left_out == 2 && loaded_for == 70);
    CHECK(says(PW_LAST_PROBLEM, "\"poison\": its target") && says(PW_LAST_PROBLEM, "\"stun\": its load turned"));
    ticks(9);
    LOGGED("curse@2 curse. ");
}

static int64_t camps(pw_scheduler *scheduler, void *name) {
    pw_saved saved;
    CHECK(pw_save(scheduler, &saved) == PW_IN_CALLBACK && pw_restore(scheduler, kept, 1, NULL) == PW_IN_CALLBACK);
    OK(pw_export_owner(scheduler, current().owner, &saved));
    CHECK(saved.timers == 1 && saved.left_out == 1 && says(PW_LAST_PROBLEM, "\"camp\": its callback is running"));
    CHECK(info_of(current().id).payload == name);
    return 0;
}

static void a_timer_that_saves_its_owner_is_not_in_the_save(void) {
    pw_codec codec = {.kind = "camp", .callback = camps, .save = save_name, .load = load_name};
    pw_timer camp = owned("camp", 0, owner(1));
    camp.callback = camps;
    OK(pw_add_codec(game, &codec)), add_codec("curse");
    arm(camp), arm(owned("curse", 5, owner(1)));
    ticks(1);
    LOGGED("camp. ");
}

static void a_long_payload_and_no_payload_both_come_back(void) {
    char name[1000] = {0};
    pw_codec bare = {.kind = "bare", .callback = ran};
    pw_timer empty = {.kind = "bare", .callback = ran, .owner = owner(1)}, namesake = empty;
    pw_timer curse = owned(memset(name, 'x', 999), 5, owner(1));
    pw_saved saved;
    pw_id found;
    curse.kind = "curse", namesake.callback = camps;
    arm(curse), arm(empty), arm(namesake);
    add_codec("curse"), OK(pw_add_codec(game, &bare));
    CHECK(pw_add_codec(game, &bare) == PW_DUPLICATE);
    OK(pw_export_owner(game, owner(1), &saved)), OK(pw_import_owner(game, owner(2), saved.bytes, saved.length, NULL));
    CHECK(saved.left_out == 1);
    OK(pw_find_kind(game, owner(2), "curse", &found));
    CHECK(!strcmp(info_of(found).payload, name));
    OK(pw_find_kind(game, owner(2), "bare", &found));
    CHECK(!info_of(found).payload);

    empty.payload = name;
    arm(empty);
    CHECK(pw_save(game, &saved) == PW_SAVE_FAILED && says(PW_LAST_PROBLEM, "\"bare\" has no save"));
}

static int64_t answers(void *payload, void *bytes, size_t room, void *answer) {
    (void)payload, (void)bytes;
    return *(int64_t *)answer ? *(int64_t *)answer : (int64_t)room + 1;
}

static void a_save_that_fails_says_why(void) {
    static int64_t answer;
    pw_codec codec = {.kind = "odd", .callback = ran, .save = answers, .context = &answer};
    pw_saved saved;
    CHECK(pw_add_codec(game, &codec) == PW_NULL_ARGUMENT);
    codec.load = load_name;
    OK(pw_add_codec(game, &codec));
    arm(named("odd", 0, ran));
    CHECK(pw_save(game, &saved) == PW_SAVE_FAILED && says(PW_LAST_PROBLEM, "more room"));
    answer = -1;
    CHECK(pw_save(game, &saved) == PW_SAVE_FAILED && says(PW_LAST_PROBLEM, "\"odd\" gave up"));
    answer = INT64_MAX;
    CHECK(pw_save(game, &saved) == PW_SAVE_FAILED && says(PW_LAST_PROBLEM, "16 MiB"));
    ticks(1);
    LOGGED("odd@0 odd. ");
}

static void damaged_bytes_are_refused_and_change_nothing(void) {
    size_t length = read_sample("tests/samples/v1.save");
    boot();
    for (size_t at = 0; at < length; at++) {
        CHECK(pw_restore(game, kept, at, NULL) == PW_BAD_SAVE);
        kept[at] ^= 0x10;
        CHECK(pw_restore(game, kept, length, NULL) == PW_BAD_SAVE);
        kept[at] ^= 0x10;
    }
    CHECK(says(PW_LAST_PROBLEM, "damaged") && pw_restore(game, NULL, 1, NULL) == PW_NULL_ARGUMENT);
    OK(pw_restore(game, kept, length, NULL));
    goes_on_as_it_would_have();
}

int main(void) {
    run(a_restore_keeps_the_tick_the_ids_and_the_jobs);
    run(sweeps_keep_their_beats_and_jobs_stay_off_in_a_build_with_more);
    run(the_samples_of_version_1_open);
    run(an_owner_comes_back_under_another_number);
    run(a_timer_that_saves_its_owner_is_not_in_the_save);
    run(a_long_payload_and_no_payload_both_come_back);
    run(a_save_that_fails_says_why);
    run(damaged_bytes_are_refused_and_change_nothing);
    return 0;
}
