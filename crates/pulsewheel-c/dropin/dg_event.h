// The DG event interface of CircleMUD and tbaMUD, on pulsewheel. With dg_event.c, it replaces the game's
// files of the same names. See docs/porting.md in pulsewheel.

#ifndef PULSEWHEEL_DG_EVENT_H
#define PULSEWHEEL_DG_EVENT_H

// The game has a `bool` of its own.
#ifndef PW_NO_STDBOOL
#define PW_NO_STDBOOL
#endif
#include <pulsewheel.h>

#define PULSE_DG_EVENT 1

// An event's work. It returns the pulses until it should run again, or 0 when it is done. Before it returns
// 0 it must free `event_obj`, unless that is a mud event's.
#define EVENTFUNC(name) long(name)(void *event_obj)

// It lasts until it is cancelled, or until its function returns for the last time.
struct event {
    EVENTFUNC(*func);
    void *event_obj;
    // Set it to have `event_obj` given to `free_mud_event`, however the event ends.
    pw_bool isMudEvent;
    pw_id id;
};

// Makes the scheduler. It is a macro in order to see the game's PASSES_PER_SEC.
#define event_init() event_init_at(PASSES_PER_SEC)
void event_init_at(int passes_per_sec);

// The scheduler, for sweeps, spans and the console. It is null before `event_init` and after `event_free_all`.
pw_scheduler *event_scheduler(void);

// Runs `func` after `when` pulses, or 1 if that is less. `event_obj` is null or from malloc. It never
// returns null: if it cannot make the event, it logs why and aborts.
#define event_create(func, event_obj, when) event_create_spelled(#func, func, event_obj, when)
struct event *event_create_spelled(const char *spelling, EVENTFUNC(*func), void *event_obj, long when);

// Frees an event and its `event_obj`. The running event may be cancelled too, and does not run again. If it
// is a mud event, its data is freed at once; any other function still frees its own if it returns 0.
void event_cancel(struct event *event);

// The pulses until an event runs; 0 if it is running, or due later in this pulse.
long event_time(struct event *event);

// 1 if the event is waiting, and 0 if it is running.
int event_is_queued(struct event *event);

// Runs one pulse: the events that are due, and then any sweeps. Call it first in `heartbeat`.
void event_process(void);

// Cancels every event, and frees the scheduler.
void event_free_all(void);

#endif
