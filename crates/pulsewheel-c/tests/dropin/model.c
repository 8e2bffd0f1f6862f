// The drop-in against a plain model of a Diku's queue: an event's key is the pulse plus its delay, and it runs
// when the pulse reaches its key. The model leaves ties open, so any event that is due may be the next.
#include "game.h"

enum { SLOTS = 48, SEEDS = 12, PULSES = 1500 };

static struct slot {
    struct event *event; // null while the slot is free
    long key;
    struct char_data ch; // for a mud event
} slots[SLOTS], *running;

static uint64_t state;
static long runs, runs_again, cancels_of_self, cancels_of_due;

static int roll(int sides) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int)((state >> 33) % (unsigned)sides);
}

static long random_delay(void) { return roll(20) ? roll(12) - 2 : roll(600); }

static EVENTFUNC(plain_event);
static EVENTFUNC(mud_event);

static void create(struct slot *slot) {
    long when = random_delay();
    slot->key = pulse + (when < 1 ? 1 : when);
    if (roll(2)) {
        slot->event = attach(&slot->ch, mud_event, when);
    } else {
        struct slot **data = allocate(sizeof *data);
        *data = slot;
        slot->event = event_create(plain_event, data, when);
    }
}

static void cancel(struct slot *slot) {
    cancels_of_self += slot == running;
    cancels_of_due += slot != running && slot->key == pulse;
    event_cancel(slot->event);
    CHECK(!slot->ch.event);
    slot->event = NULL;
}

// What a command, an event or a sweep might do.
static void act(void) {
    for (int deeds = roll(5); deeds > 0; deeds--) {
        struct slot *slot = &slots[roll(SLOTS)];
        if (!slot->event) {
            if (slot != running) create(slot);
            continue;
        }
        CHECK(event_is_queued(slot->event) == (slot != running));
        CHECK(event_time(slot->event) == slot->key - pulse);
        if (roll(3) == 0) cancel(slot);
    }
}

static long run_slot(struct slot *slot) {
    long again = roll(2) ? random_delay() : 0;
    CHECK(slot->event && slot->key == pulse);
    running = slot;
    act();
    running = NULL;
    runs++;
    runs_again += slot->event && again > 0;
    if (again > 0) slot->key = pulse + again;
    else slot->event = NULL;
    return again;
}

static EVENTFUNC(plain_event) {
    long again = run_slot(*(struct slot **)event_obj);
    if (again <= 0) free(event_obj);
    return again;
}

static EVENTFUNC(mud_event) {
    char *ch = (char *)((struct mud_event_data *)event_obj)->ch;
    return run_slot((struct slot *)(void *)(ch - offsetof(struct slot, ch)));
}

static void sweep(pw_scheduler *scheduler, void *payload) {
    (void)scheduler, (void)payload;
    act();
}

static void check_that_nothing_is_overdue_or_lost(void) {
    size_t expected = 0, pending;
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        CHECK(slot->event ? slot->key > pulse : !slot->ch.event);
        expected += slot->event != NULL;
    }
    OK(pw_len(event_scheduler(), &pending));
    CHECK(pending == expected);
}

static void play(void) {
    memset(slots, 0, sizeof slots);
    OK(pw_add_sweep(event_scheduler(), "sweep", 3, PW_PLANNED_AFTER_PERIOD, 0, sweep, NULL));
    while (pulse < PULSES) {
        act(); // commands
        pulse++;
        event_process();
        check_that_nothing_is_overdue_or_lost();
        act(); // the rest of heartbeat
    }
    OK(pw_check_invariants(event_scheduler()));
    event_free_all();
    for (int i = 0; i < SLOTS; i++) CHECK(!slots[i].ch.event);
    trace[0] = 0;
}

int main(void) {
    for (int seed = 1; seed <= SEEDS; seed++) {
        printf("seed %d\n", seed);
        state = (uint64_t)seed;
        run(play);
    }
    printf("%ld runs, %ld queued again, %ld cancelled themselves, %ld were cancelled when due\n", runs, runs_again,
           cancels_of_self, cancels_of_due);
    CHECK(runs_again > 1000 && cancels_of_self > 100 && cancels_of_due > 100);
    return 0;
}
