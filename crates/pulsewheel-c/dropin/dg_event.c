// The DG event interface, on pulsewheel. Compile it as the rest of the game is compiled, whether as C or C++.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE // for dladdr
#endif

#include "dg_event.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <dlfcn.h>
#endif

// All that this file needs from the game. The first is what the game's `log` macro stands for.
struct mud_event_data;
void basic_mud_log(const char *format, ...);
void free_mud_event(struct mud_event_data *data);

static const pw_setting settings[] = {
    {PW_COUNT_FROM_LAST_TICK, 1},
    {PW_TIME_BUDGET_US, 0},     // as in a Diku, every event runs on its pulse, however long that takes
    {PW_ANALYTICS_WINDOW, 600}, // times each event, and keeps the figures of this many pulses for PW_KINDS
};

static pw_scheduler *scheduler;
static struct event *running;

static void give_up(const char *call, const char *why) {
    basic_mud_log("SYSERR: %s: %s", call, why);
    abort();
}

static void must(pw_status status, const char *call) {
    if (status != PW_OK) give_up(call, pw_status_message(status));
}

// ---- Names ----

#define MOST_SYMBOLS 512

static struct symbol {
    EVENTFUNC(*func);
    char name[64]; // empty if the linker has none for it
} symbols[MOST_SYMBOLS];
static int symbol_count;

static void look_up(struct symbol *symbol) {
#ifndef _WIN32
    void *address = (void *)(uintptr_t)symbol->func;
    Dl_info found;
    if (!dladdr(address, &found) || !found.dli_sname || found.dli_saddr != address) return;
    if (strncmp(found.dli_sname, "_Z", 2) == 0) { // C++ makes "_Z6poisonPv" of poison
        char *name;
        int length = (int)strtol(found.dli_sname + 2, &name, 10);
        snprintf(symbol->name, sizeof symbol->name, "%.*s", length, name);
    } else {
        snprintf(symbol->name, sizeof symbol->name, "%s", found.dli_sname);
    }
#else
    (void)symbol;
#endif
}

// The linker's name comes first, as a call that takes its function from a table spells them all alike.
static const char *name_of(EVENTFUNC(*func), const char *spelling) {
    int i = 0;
    while (i < symbol_count && symbols[i].func != func) i++;
    if (i == MOST_SYMBOLS) return spelling;
    if (i == symbol_count) {
        symbols[symbol_count++].func = func;
        look_up(&symbols[i]);
    }
    return symbols[i].name[0] ? symbols[i].name : spelling;
}

// ---- What the scheduler calls ----

static void free_event_obj(struct event *event) {
    if (!event->event_obj) return;
    if (event->isMudEvent) free_mud_event((struct mud_event_data *)event->event_obj);
    else free(event->event_obj);
    event->event_obj = NULL;
}

static int64_t run_event(pw_scheduler *unused, void *payload) {
    struct event *event = (struct event *)payload;
    long again;
    (void)unused;
    running = event;
    again = event->func(event->event_obj);
    running = NULL;
    if (again > 0) return again;
    if (!event->isMudEvent) event->event_obj = NULL; // the function has freed it
    return 0;
}

static void destroy_event(void *payload, pw_bool cancelled) {
    (void)cancelled;
    free_event_obj((struct event *)payload);
    free(payload);
}

static void log_line(void *unused, int level, const char *line) {
    (void)unused;
    basic_mud_log("%spulsewheel: %s", level == PW_LOG_ERROR ? "SYSERR: " : "", line);
}

// ---- What the game calls ----

void event_init_at(int passes_per_sec) {
    if (scheduler) return;
    must(pw_new_with((uint32_t)passes_per_sec, settings, sizeof settings / sizeof *settings, &scheduler), "event_init");
    must(pw_set_log(scheduler, log_line, NULL), "event_init");
}

pw_scheduler *event_scheduler(void) { return scheduler; }

struct event *event_create_spelled(const char *spelling, EVENTFUNC(*func), void *event_obj, long when) {
    const int64_t for_ever = INT64_MAX / 2; // LONG_MAX would be refused
    struct event *event;
    pw_timer timer;
    if (!scheduler) give_up("event_create", "event_init has not been called");
    if (!func) give_up("event_create", "the function is null");
    event = (struct event *)calloc(1, sizeof *event);
    if (!event) give_up("event_create", "out of memory");
    event->func = func;
    event->event_obj = event_obj;

    memset(&timer, 0, sizeof timer);
    timer.kind = name_of(func, spelling);
    timer.callback = run_event;
    timer.payload = event;
    timer.destructor = destroy_event;
    timer.delay = when < 1 ? 1 : when;
    if (timer.delay > for_ever) timer.delay = for_ever;
    must(pw_schedule(scheduler, &timer, &event->id), "event_create");
    return event;
}

void event_cancel(struct event *event) {
    int is_running = event == running;
    pw_status status;
    if (!event) {
        basic_mud_log("SYSERR: event_cancel was given no event");
        return;
    }
    status = pw_cancel(scheduler, event->id);
    if (status == PW_FINISHED) return; // it is being cancelled already
    must(status, "event_cancel");
    // Its destructor waits for its function to return, by when the list that it must leave may have been freed.
    if (is_running && event->isMudEvent) free_event_obj(event);
}

long event_time(struct event *event) {
    int64_t remaining;
    return event && event != running && pw_remaining(scheduler, event->id, &remaining) == PW_OK ? (long)remaining : 0;
}

int event_is_queued(struct event *event) {
    int64_t remaining;
    return event && event != running && pw_remaining(scheduler, event->id, &remaining) == PW_OK;
}

void event_process(void) { must(pw_tick(scheduler, NULL), "event_process"); }

void event_free_all(void) {
    pw_status status = scheduler ? pw_free(scheduler) : PW_OK;
    if (status == PW_OK) scheduler = NULL;
    else basic_mud_log("SYSERR: event_free_all: %s", pw_status_message(status));
}
