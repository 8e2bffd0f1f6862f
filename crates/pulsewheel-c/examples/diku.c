// A Diku-style MUD whose event queue, heartbeat() and sleeping have been swapped for pulsewheel. It plays a
// short fight, and then an immortal asks why the game lagged. docs/porting.md explains each step.
#define _POSIX_C_SOURCE 200809L
#define PW_NO_STDBOOL
#include <poll.h>
#include <pulsewheel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A real game has 10 pulses a second and longer periods. This one is in a hurry.
#define PASSES_PER_SEC 50
#define PULSE_VIOLENCE 10
#define PULSE_MOBILE 20
#define PULSE_ZONE 30
#define LAST_PULSE 60

typedef char bool;

struct char_data {
    const char *name;
    int hit, thoughts;
};

// ---- The glue: all that a port has to write. ----

static pw_scheduler *scheduler;

static void must(pw_status status) {
    if (status == PW_OK) return;
    fprintf(stderr, "SYSERR: pulsewheel: %s\n", pw_status_message(status));
    exit(1);
}

static void log_line(void *file, int level, const char *line) {
    fprintf(file, "%s%s\n", level == PW_LOG_ERROR ? "SYSERR: " : "", line);
}

static void free_data(void *data, pw_bool cancelled) {
    (void)cancelled;
    free(data);
}

// In place of each character's list of events. It is made when first needed, so none is forgotten.
static pw_owner events_of(struct char_data *ch) {
    pw_owner owner;
    must(pw_add_owner(scheduler, (uintptr_t)ch, &owner));
    return owner;
}

// `data` is from malloc, or null. The event dies with `ch` or `victim`, and either may be null.
#define add_event(func, ch, victim, data, delay) add_named_event(#func, func, ch, victim, data, delay)

static pw_id add_named_event(const char *name, pw_callback func, struct char_data *ch, struct char_data *victim,
                             void *data, long delay) {
    pw_timer timer = {.kind = name, .callback = func, .payload = data, .destructor = free_data, .delay = delay};
    pw_id id;
    if (ch || victim) timer.owner = events_of(ch ? ch : victim);
    if (victim) timer.target = events_of(victim);
    must(pw_schedule(scheduler, &timer, &id));
    return id;
}

static void call_update(pw_scheduler *unused, void *update) {
    (void)unused;
    (*(void (**)(void))update)();
}

// In place of `if (!(pulse % period)) update();`
#define EVERY(period, offset, update)                                                      \
    do {                                                                                   \
        static void (*function)(void) = update;                                            \
        must(pw_add_sweep(scheduler, #update, period, offset, 0, call_update, &function)); \
    } while (0)

// ---- The game, much as it was. ----

static struct char_data *mage, *orc, *rat;
static int pulse, rounds, zone_resets, bites, first_bite, fireballs;
static bool saw_an_overflow;
static char output[8192];

static void send_to_player(const char *first, const char *second) {
    size_t used = strlen(output);
    snprintf(output + used, sizeof output - used, "%s%s\n", first, second);
}

static void perform_violence(void) { rounds++; }

static void zone_update(void) {
    if (++zone_resets == 1) poll(NULL, 0, 100); // it waits for a slow disk
}

// What was the body of mobile_activity()'s loop over all mobs.
static void mobile_activity(pw_scheduler *unused, void *mob, void *payload) {
    (void)unused, (void)payload;
    ((struct char_data *)mob)->thoughts++;
}

static struct char_data *create_char(const char *name) {
    struct char_data *ch = calloc(1, sizeof *ch);
    if (!ch) exit(1);
    ch->name = name;
    ch->hit = 30;
    return ch;
}

static struct char_data *read_mobile(const char *name) {
    struct char_data *mob = create_char(name);
    must(pw_join_roster(scheduler, "mobile_activity", events_of(mob), mob));
    return mob;
}

static void extract_char(struct char_data *ch) {
    must(pw_remove_owner(scheduler, events_of(ch))); // its events, those aimed at it, and its place on the roster
    free(ch);
}

struct hit_data {
    struct char_data *victim;
    int damage;
};

static struct hit_data *new_hit(struct char_data *victim, int damage) {
    struct hit_data *hit = malloc(sizeof *hit);
    if (!hit) exit(1);
    *hit = (struct hit_data){victim, damage};
    return hit;
}

// As in CircleMUD's events, a positive result is the delay until the next run.
static int64_t poison_event(pw_scheduler *unused, void *data) {
    struct hit_data *hit = data;
    (void)unused;
    if (++bites == 1) first_bite = pulse;
    hit->victim->hit -= hit->damage;
    send_to_player(hit->victim->name, hit->victim->hit > 0 ? " shivers." : " is dead!");
    if (hit->victim->hit <= 0) extract_char(hit->victim);
    return PULSE_VIOLENCE; // ignored once the victim has gone
}

static int64_t fireball_event(pw_scheduler *unused, void *data) {
    struct hit_data *hit = data;
    (void)unused;
    fireballs++;
    hit->victim->hit -= hit->damage; // safe: this never runs on a victim who has gone
    return 0;
}

static void do_cast(void) {
    add_event(poison_event, orc, NULL, new_hit(orc, 10), 5);
    add_event(fireball_event, mage, orc, new_hit(orc, 25), 40);
}

static void do_lag(void) {
    const char *slow_pulses;
    must(pw_describe(scheduler, PW_SLOW_PULSES, &slow_pulses));
    send_to_player("", slow_pulses);
    saw_an_overflow = strstr(slow_pulses, "overflow") != NULL;
}

// ---- The loop. A pipe stands in for a player's socket, and a command is one letter. ----

static int player[2];

static void type(char command) {
    if (write(player[1], &command, 1) != 1) exit(1);
}

static void process_input(void) {
    char command;
    if (read(player[0], &command, 1) != 1) exit(1);
    if (command == 'c') do_cast();
    if (command == 'l') do_lag();
}

static void process_output(void) {
    fputs(output, stdout);
    output[0] = 0;
}

static void game_loop(void) {
    struct pollfd descriptor = {.fd = player[0], .events = POLLIN};
    while (pulse < LAST_PULSE) {
        pw_pacing pacing;
        must(pw_pace(scheduler, &pacing));
        // The wait is 0 while a pulse is owed, so players are heard even as the game catches up.
        if (poll(&descriptor, 1, pacing.wait_ms) > 0) {
            must(pw_begin_span(scheduler, "input"));
            process_input();
            must(pw_end_span(scheduler));
        }
        if (pacing.owed == 0) continue;

        pulse++;
        must(pw_tick(scheduler, NULL)); // all that is left of heartbeat()

        must(pw_begin_span(scheduler, "output"));
        process_output();
        must(pw_end_span(scheduler));

        if (pulse == 2) type('c');
        if (pulse == LAST_PULSE - 1) type('l');
    }
}

int main(void) {
    pw_setting settings[] = {{PW_COUNT_FROM_LAST_TICK, 1}};
    if (pipe(player) != 0) return 1;
    must(pw_new_with(PASSES_PER_SEC, settings, 1, &scheduler));
    must(pw_set_log(scheduler, log_line, stdout));
    EVERY(PULSE_VIOLENCE, 0, perform_violence); // pinned to the pulses that it always had
    EVERY(PULSE_ZONE, PW_PLANNED_AFTER_PERIOD, zone_update);
    must(pw_add_roster(scheduler, "mobile_activity", PULSE_MOBILE, mobile_activity, NULL));

    mage = create_char("The mage");
    orc = read_mobile("The orc");
    rat = read_mobile("The rat");
    game_loop();

    pw_timing zones;
    must(pw_get_timing(scheduler, PW_OF_SWEEP, "zone_update", &zones));
    bool went_as_planned = first_bite == 2 + 5 && bites == 3 && fireballs == 0 && rounds == 6 && rat->thoughts == 3 &&
                           saw_an_overflow && zones.worst_ns > 1000000000 / PASSES_PER_SEC;
    extract_char(mage);
    extract_char(rat);
    must(pw_free(scheduler));
    return !went_as_planned;
}
