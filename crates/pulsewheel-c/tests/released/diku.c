// A Diku-style MUD whose event queue and heartbeat() have been swapped for pulsewheel.
#include <pulsewheel.h>
#include <stdio.h>
#include <stdlib.h>

#define PASSES_PER_SEC 10
#define RL_SEC *PASSES_PER_SEC

struct char_data {
    const char *name;
    int hit;
};

// ---- The glue: all that a port has to write. ----

static pw_scheduler *scheduler;

static void must(pw_status status) {
    if (status == PW_OK) return;
    fprintf(stderr, "SYSERR: pulsewheel: %s\n", pw_status_message(status));
    exit(1);
}

static void free_data(void *data, bool cancelled) {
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
#define EVERY(period, update)                                                                 \
    do {                                                                                      \
        static void (*function)(void) = update;                                               \
        must(pw_add_sweep(scheduler, #update, period, PW_PLANNED, 0, call_update, &function)); \
    } while (0)

// ---- The game, much as it was. ----

static int rounds, mobile_updates, zone_updates, bites, fireballs;

static void perform_violence(void) { rounds++; }
static void mobile_activity(void) { mobile_updates++; }
static void zone_update(void) { zone_updates++; }

static struct char_data *create_char(const char *name) {
    struct char_data *ch = calloc(1, sizeof *ch);
    if (!ch) exit(1);
    ch->name = name;
    ch->hit = 30;
    return ch;
}

static void extract_char(struct char_data *ch) {
    printf("%s is dead!\n", ch->name);
    must(pw_remove_owner(scheduler, events_of(ch))); // its events, and those aimed at it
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
    bites++;
    printf("%s shivers.\n", hit->victim->name);
    if ((hit->victim->hit -= hit->damage) <= 0) extract_char(hit->victim);
    return 2 RL_SEC; // ignored once the victim has gone
}

static int64_t fireball_event(pw_scheduler *unused, void *data) {
    struct hit_data *hit = data;
    (void)unused;
    fireballs++;
    hit->victim->hit -= hit->damage; // safe: this never runs on a victim who has gone
    return 0;
}

int main(void) {
    const char *plan;
    must(pw_new(PASSES_PER_SEC, &scheduler));
    EVERY(2 RL_SEC, perform_violence);
    EVERY(10 RL_SEC, mobile_activity);
    EVERY(10 RL_SEC, zone_update);

    struct char_data *mage = create_char("The mage"), *orc = create_char("The orc");
    add_event(poison_event, orc, NULL, new_hit(orc, 10), 1 RL_SEC);
    add_event(fireball_event, mage, orc, new_hit(orc, 25), 8 RL_SEC);

    // The game loop keeps its own sleeping and its sockets. This is all that is left of heartbeat().
    for (int pulse = 0; pulse < 60 RL_SEC; pulse++) must(pw_tick(scheduler, NULL));

    must(pw_describe(scheduler, PW_SWEEPS, &plan));
    fputs(plan, stdout);
    extract_char(mage);
    must(pw_free(scheduler));
    return !(rounds == 30 && mobile_updates == 6 && zone_updates == 6 && bites == 3 && fireballs == 0);
}
